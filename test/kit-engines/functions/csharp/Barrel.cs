// The functions that test/kit-engines/functions/calls.ts calls.
using System.Numerics;
using EngineHarness;

Kit.Serve(Kit.Functions(typeof(Library)));

static class Library
{
    static readonly int[] tally = [0];

    public static long SameInteger(long n) => n;
    public static double Halve(double x) => x / 2;
    public static void DoNothing() => Console.WriteLine("noise");
    public static Action Unwritable() => DoNothing;
    public static int to_do() => 1;
    public static Task<int> todo() => Task.Run(() => 2);
    public static int Size(string text, int extra = 1) => text.Length + extra;
    public static int Size(byte[] bytes) => bytes.Length;
    public static void Square(ref BigInteger n) => n *= n;

    public static void Fill(int[] items, long value)
    {
        for (var index = 0; index < items.Length; index++)
        {
            items[index] = (int)value;
            if (value < 0) throw new Refusal("a negative filling");
        }
    }

    public static int[] Tally()
    {
        tally[0]++;
        return tally;
    }

    public static IEnumerable<int> Shares(int total, int[] counts)
    {
        foreach (var count in counts) yield return total / count;
    }
}
