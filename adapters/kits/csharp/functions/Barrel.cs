// A starter engine that serves functions. Replace them with your own, or name your own classes.
using EngineHarness;

Kit.Serve(Kit.Functions(typeof(Library)));

static class Library
{
    public static double Add(double a, double b) => a + b;

    public static string[] Words(string text) =>
        text == "" ? throw new ArgumentException("the text is empty") : text.Split(' ');
}
