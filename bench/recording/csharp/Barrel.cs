// A game loop for bench/recording.js. Given FRAMES [LOG], it prints each frame's milliseconds.
using System.Diagnostics;
using System.Globalization;
using System.Text.Json;
using EngineHarness;

using var recorder = args.Length > 1 ? new Kit.Recorder(new Crowd(), args[1]) : null;
var game = recorder ?? (Engine)new Crowd();
var times = new double[int.Parse(args[0], CultureInfo.InvariantCulture)];
game.NewGame(default);
for (var frame = 0; frame < times.Length; frame++)
{
    var began = Stopwatch.GetTimestamp();
    if (frame % 60 == 30) game.Command("jump", JsonSerializer.SerializeToElement(new { height = 2 }));
    game.Tick(1.0 / 60, JsonSerializer.SerializeToElement(new { aim = frame / 7.0, fire = true }));
    times[frame] = Stopwatch.GetElapsedTime(began).TotalMilliseconds;
}
Console.WriteLine(string.Join('\n', times));

sealed record Unit(int Id, double X, double Y, int Hp);

sealed class Crowd : Engine
{
    readonly Unit[] units = [.. Enumerable.Range(0, 360).Select(id => new Unit(id, id / 7.0, id / 13.0, 100))];

    public override string Name => "crowd";
    public override string Version => "1";

    public override void NewGame(JsonElement options) { }
    public override void Command(string op, JsonElement args) { }
    public override void Tick(double dt, JsonElement? input) { }
    public override Checkpoint Checkpoint() => new(new { units });
}
