// An awkward engine, which test/kits.test.ts puts in place of the starter's.
using System.Collections;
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
    [var log, var every] => new Kit.Recorder(new Awkward(), log, int.Parse(every, CultureInfo.InvariantCulture)),
    _ => null,
};
Kit.Serve(recorder ?? (Engine)new Awkward());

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
    readonly int head = 1;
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

    public override string Name => "awkward";
    public override string Version => "1";
    public override IEnumerable<string> Features => [];

    public override void NewGame(JsonElement options) => inputs = [];

    public override void Load(byte[] data, string name, JsonElement options) => loaded = data;

    public override (string, byte[]) Screenshot() => ("image/png", loaded);

    public override void Tick(double dt, JsonElement? input)
    {
        if ($"{input}" == "refuse") throw new Refusal("paused");
        if ($"{input}" == "panic") throw new InvalidOperationException("out of cheese");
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
        else extra = Unwritable(op);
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
        "enumerableField" => new RichRing(),
        "grouping" => "ab".GroupBy(letter => letter),
        _ => throw new InvalidOperationException("out of cheese"),
    };

    public override Checkpoint Checkpoint()
    {
        const long Exact = 1L << 53;
        var numbers = new
        {
            NonFinite = new[] { double.NaN, double.PositiveInfinity, double.NegativeInfinity },
            Integers = new object[] { Exact, Exact + 1, long.MinValue, ulong.MaxValue },
            Singles = new[] { 0.1f, float.NaN },
            Doubles = new[] { 1234.5, Exact + 2, 1L << 60, 1e21, double.Epsilon },
        };
        var views = new { numbers, fields = new Fields(), inputs, extra };
        extra = null;
        return new(views, ["awkward"]);
    }
}
