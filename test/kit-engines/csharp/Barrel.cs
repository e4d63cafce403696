// An awkward engine, which test/kits.test.ts puts in place of the starter's.
using System.Collections;
using System.Collections.Immutable;
using System.Globalization;
using System.Numerics;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;
using EngineHarness;

var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
culture.NumberFormat = new() { NumberDecimalSeparator = ",", NegativeSign = "−", PositiveInfinitySymbol = "∞" };
CultureInfo.CurrentCulture = culture;
Console.Write("banner");
using var recorder = args switch
{
    [var log] => new Kit.Recorder(new Awkward(), log),
    [var log, var every, ..] => new Kit.Recorder(new Awkward(), log, int.Parse(every, CultureInfo.InvariantCulture)),
    _ => null,
};
if (args is [var path, _, "odd"]) PlayOddly(recorder!, path);
else Kit.Serve(recorder ?? (Engine)new Awkward());

static void PlayOddly(Engine game, string path)
{
    static JsonElement Made(object value) => JsonSerializer.SerializeToElement(value, Kit.Json);
    game.NewGame(JsonDocument.Parse("{\n\"seed\": 1\n}").RootElement);
    object[] text = [double.NaN, double.PositiveInfinity, double.NegativeInfinity, "NaN"];
    game.Command("scribble", Made(new { text }));
    game.Tick(double.NaN, Made(new[] { double.NegativeInfinity }));
    Chatty.CompareTypes($"{path}.types");
}

/// <summary>Has a stream of each type that the recorder must hand back as it is.</summary>
sealed class Chatty(Func<List<int>, object> viewsOf) : Engine
{
    List<int> steps = [];

    sealed record Views(List<int> List, int[] Array, Queue<int> Queue, ImmutableArray<int> Fixed, CachingList Own);

    public override string Name => "chatty";
    public override string Version => "1";

    public override void NewGame(JsonElement options) { }
    public override void Command(string op, JsonElement args) { }
    public override void Tick(double dt, JsonElement? input) => steps.Add((int)dt);
    public override Checkpoint Checkpoint() => new(viewsOf(Interlocked.Exchange(ref steps, [])));

    public static void CompareTypes(string path)
    {
        static IEnumerable<int> Drain(Queue<int> queue)
        {
            while (queue.TryDequeue(out var step)) yield return step;
        }
        static JsonArray Nodes(List<int> steps) => [.. steps.Select(step => (JsonNode)step)];
        Func<List<int>, object>[] shapes =
        [
            steps => new Views(steps, [.. steps], new(steps), [.. steps], [.. steps]),
            steps => new { once = Drain(new(steps)), bytes = steps.Select(step => (byte)step).ToArray() },
            steps => new { nodes = Nodes(steps), element = JsonSerializer.SerializeToElement(string.Concat(steps)) },
            steps => new SortedDictionary<string, List<int>> { ["steps"] = steps },
            steps => steps.Take(1).ToDictionary(_ => "sometimes", _ => (object)string.Concat(steps)),
            steps => new JsonObject { ["steps"] = Nodes(steps) },
        ];
        static string Play(Engine game)
        {
            for (var step = 0; step < 5; step++) game.Tick(step, null);
            var views = game.Checkpoint().Views;
            return $"{views.GetType()} {JsonSerializer.Serialize(views)}";
        }
        foreach (var shape in shapes)
        {
            using var recorder = new Kit.Recorder(new Chatty(shape), path, every: 2);
            var (plain, recorded) = (Play(new Chatty(shape)), Play(recorder));
            if (plain != recorded) throw new InvalidOperationException($"{plain} became {recorded}");
        }
    }
}

sealed class Fields
{
    public int PublicField = 1;
    public (int, float?) Tuple = (2, 0.1f);
    public byte[] Bytes = [3];
    public Dictionary<long, string?> ById = new() { [4] = null };
    public BigInteger Big = BigInteger.Pow(2, 64);
    public JsonObject Node = new() { ["singles"] = new JsonArray(0.1f, float.NaN) };
    public string LoneSurrogate = "a\ud800";
    public Marked Marked = new(5);
    public object[] Library = [KeyValuePair.Create(1, 2), System.Tuple.Create(3), new Vector2(4, 5), new Animal(6)];
    public OldCat Overridden = new();
    public char LoneUnit = '\ud800';
    public decimal?[] Decimals = [19.990m, 1e16m, 0.10000000000000000000010m, 9007199254740993m, decimal.MinValue];
    public Dictionary<decimal, int> ByPrice = new() { [1.5m] = 1 };
    public Prices Prices = new();
    public IEnumerable<int>[] Kept = [new Ring(), new CachingList { 2 }, Yielded(), [4], Yielded().Select(n => n + 2)];

    static IEnumerable<int> Yielded()
    {
        yield return 3;
    }
}

[JsonNumberHandling(JsonNumberHandling.WriteAsString)]
sealed class Prices
{
    public decimal One = 1.50m;
    public List<decimal> Many = [2.50m];
}

class Ring : IEnumerable<int>
{
    readonly int[] items = [0, 1];
    [JsonIgnore] readonly int head = 1;
    public int Count { get; } = 1;
    public IEnumerator<int> GetEnumerator() => items.Skip(head).GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}

sealed class CachingList : List<int>
{
    [JsonIgnore] public int Total { get; set; }
}

sealed class RichRing : Ring
{
    public int Gold { get; set; }
}

sealed class Purse(int gold) : Ring
{
    public int Reveal() => gold;
}

sealed class TaggedRing : Ring
{
    readonly List<string> tags = ["a"];
    public int Reveal() => tags.Count;
}

class Unit
{
    public int Hp = 1;
    public virtual int Doubled() => 2 * Hp;
}

sealed class Miser : Unit
{
    public int Gold = 2;
}

sealed class Impostor : Unit
{
    public new int Hp = 2;
}

class Cat
{
    public virtual int Lives { get; set; } = 9;
}

sealed class OldCat : Cat
{
    public override int Lives { get; set; } = 1;
}

sealed class World
{
    public List<Citizen> Units = [];
}

sealed record Citizen(World World);

sealed class RichList : List<int>
{
    public int Gold = 1;
}

sealed class RichDictionary(int gold) : Dictionary<string, int>
{
    public int Reveal() => gold;
}

sealed class WriteOnly
{
    public int Gold { private get; set; }
}

sealed class Marked(int count)
{
    readonly int _backing = count;
    [JsonInclude] readonly int included = count;
    [JsonIgnore] readonly int cache = count;
    [JsonIgnore] int Scratch { get; } = count;
    [JsonIgnore] public int Shown { get; } = count;
    [JsonPropertyName("renamed")] public int Backing => _backing;
    public int Sum() => included + cache + Scratch;
}

record Animal(int Legs);

sealed record Bird(int Wings) : Animal(2);

class Hidden(int secret)
{
    public int Reveal() => secret;
}

sealed class PartlyHidden() : Hidden(1)
{
    public int Shown = 2;
}

sealed class Awkward : Engine
{
    List<JsonElement?> inputs = [];
    byte[] loaded = [];
    object? extra;
    readonly List<string> events = [];
    readonly List<string> drained = [];
    int looks;
    bool hangsInCheckpoint;

    public override string Name => "awkward";
    public override string Version => "1";
    public override IEnumerable<string> Features => [];

    public override void NewGame(JsonElement options)
    {
        inputs = [];
        events.Clear();
    }

    public override void Load(byte[] data, string name, JsonElement options)
    {
        if (name == "refuse") throw new Refusal("not a save");
        loaded = data;
        events.Clear();
    }

    public override (string, byte[]) Screenshot() => ("image/png", loaded);

    public override void Tick(double dt, JsonElement? input)
    {
        if ($"{input}" == "refuse") throw new Refusal("paused");
        if ($"{input}" == "panic") throw new InvalidOperationException("out of cheese");
        if ($"{input}" == "hang") Thread.Sleep(Timeout.Infinite);
        inputs.Add(input);
    }

    public override void Command(string op, JsonElement args)
    {
        if (op == "print") Console.Write("stray print");
        else if (op == "quote") throw new Refusal(args.GetProperty("text").GetString()!);
        else if (op == "integer") throw new Refusal($"{args.GetProperty("n").GetInt64()}");
        else if (op == "scribble") return; // The arguments cannot be changed.
        else if (op == "note") NoteAwkwardly();
        else if (op == "flood") for (var count = 0; count < 1_000_000; count++) Kit.Note("count", count);
        else if (op == "surroundings") throw new Refusal(Surroundings());
        else if (op == "emit") events.Add(args.GetProperty("text").GetString()!);
        else if (op == "looks") throw new Refusal($"{looks}");
        else if (op == "hang") Thread.Sleep(Timeout.Infinite);
        else if (op == "hangInCheckpoint") hangsInCheckpoint = true;
        else if (op == "value") extra = MakeValue(args.GetProperty("kind").GetString());
        else extra = Unwritable(op);
    }

    static object MakeValue(string? kind)
    {
        var (unit, world, ring) = (new Unit(), new World(), new List<object>());
        world.Units.Add(new(world));
        ring.Add(ring);
        static object[] Listed(params object[] items) => items;
        return kind switch
        {
            "privateField" => Listed(new PartlyHidden()),
            "inheritedField" => Listed(new Miser()),
            "hiddenMember" => Listed(new Impostor()),
            "symbolKey" => Listed(new Dictionary<Unit, int> { [unit] = 1 }),
            "computedMember" => Listed(unit),
            "listWithField" => new List<List<int>> { new RichList() },
            "mapWithField" => Listed(new RichDictionary(2)),
            "collectionWithField" => Listed(new RichRing()),
            "collectionWithPrivateField" => Listed(new Purse(2)),
            "nestedNonFinite" => new JsonObject
            {
                ["a"] = new JsonArray(
                    new JsonObject { ["b"] = double.NaN },
                    new JsonArray(double.PositiveInfinity, float.NegativeInfinity)),
            },
            "nestedIntegers" => new { a = Listed(new { b = (1L << 53) + 1 }, new JsonArray(long.MinValue, 1L << 53)) },
            "sharedTwice" => Listed(unit, unit),
            "deep" => Enumerable.Range(0, 50).Aggregate((object)1, (inner, _) => new List<object> { inner }),
            "cycle" => world,
            "listCycle" => ring,
            "sameKeys" => Listed(new Dictionary<object, int> { [1] = 1, ["1"] = 2 }),
            _ => Listed(() => 1),
        };
    }

    static void NoteAwkwardly()
    {
        List<int> list = [1];
        Kit.Note("list", list);
        list.Add(2);
        Kit.Note("exact", new object[] { double.NaN, ulong.MaxValue });
        Kit.Note("unwritable", new Hidden(1));
    }

    static string Surroundings() => Console.ReadLine()
        + Environment.GetEnvironmentVariable("HARNESS_CONNECT") + Environment.GetEnvironmentVariable("HARNESS_TOKEN");

    static object Unwritable(string op) => op switch
    {
        "derived" => new List<Animal> { new Bird(2) },
        "hidden" => new Hidden(1),
        "partlyHidden" => new PartlyHidden(),
        "privateGetter" => new WriteOnly(),
        "listField" => new RichList(),
        "listFieldAsBase" => new { items = (List<int>)new RichList() },
        "dictionaryField" => new RichDictionary(1),
        "secondStorage" => new TaggedRing(),
        "enumerableField" => new RichRing(),
        "grouping" => "ab".GroupBy(letter => letter),
        _ => throw new InvalidOperationException("out of cheese"),
    };

    public override Checkpoint Checkpoint()
    {
        if (hangsInCheckpoint) Thread.Sleep(Timeout.Infinite);
        looks++;
        // Each checkpoint reuses the list of the last.
        drained.Clear();
        drained.AddRange(events);
        events.Clear();
        const long Exact = 1L << 53;
        var numbers = new
        {
            NonFinite = new[] { double.NaN, double.PositiveInfinity, double.NegativeInfinity },
            Integers = new object[] { Exact, Exact + 1, long.MinValue, ulong.MaxValue },
            Singles = new[] { 0.1f, float.NaN },
            Doubles = new[] { 1234.5, Exact + 2, 1L << 60, 1e21, double.Epsilon },
        };
        var transcript = string.Concat(drained);
        var views = new { numbers, fields = new Fields(), inputs, extra, title = Name, events = drained, transcript };
        extra = null;
        return new(views, ["awkward"]);
    }
}
