// A starter engine: rain fills a barrel, and the water sells for coins. Replace it with your own game.
using System.Runtime.CompilerServices;
using System.Text.Json;
using EngineHarness;

Kit.Serve(new Barrel());

sealed class State
{
    public required uint Rng;
    public required double Water;
    public required long Coins;
}

sealed class Barrel : Engine
{
    State state = new() { Rng = 0, Water = 0, Coins = 0 };
    List<string> events = [];

    public override string Name => "barrel-csharp";
    public override string Version => "0.1.0";

    public override void NewGame(JsonElement options)
    {
        state = new() { Rng = options.GetProperty("seed").GetUInt32(), Water = 0, Coins = 0 };
        events = [];
    }

    /// <summary>Mulberry32: a number from 0 up to 1.</summary>
    double Random([CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        var t = state.Rng += 0x6d2b79f5;
        t = (t ^ t >> 15) * (t | 1);
        t ^= t + (t ^ t >> 7) * (t | 61);
        t ^= t >> 14;
        Kit.Note("draw", t, file, line);
        return t / 4294967296.0;
    }

    public override void Tick(double dt, JsonElement? input)
    {
        var rain = Random();
        state.Water += rain * dt;
        if (rain > 0.9) events.Add("downpour");
    }

    public override void Command(string op, JsonElement args)
    {
        switch (op)
        {
            case "roll":
                var pips = 1 + (int)(Random() * 6);
                state.Coins += pips;
                events.Add($"rolled {pips}");
                break;
            case "sell":
                var litres = args.GetProperty("litres").GetInt64();
                if (litres > state.Water) throw new Refusal("not enough water");
                state.Water -= litres;
                state.Coins += 3 * litres;
                events.Add($"sold {litres}");
                break;
            default:
                throw new ArgumentException($"unknown op: {op}");
        }
    }

    public override Checkpoint Checkpoint()
    {
        var views = new { state, events };
        events = [];
        return new(views);
    }

    public override byte[] Save() => JsonSerializer.SerializeToUtf8Bytes(state, Kit.Json);

    public override void Load(byte[] data, string name, JsonElement options)
    {
        try
        {
            state = JsonSerializer.Deserialize<State>(data, Kit.Json) ?? throw new JsonException();
        }
        catch (JsonException)
        {
            throw new Refusal("not a save");
        }
        events = [];
    }
}
