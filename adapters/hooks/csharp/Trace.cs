// The runtime of a value trace; see ../README.md. It keeps to C# 7, as older projects do.
#pragma warning disable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Threading;

namespace HarnessTrace
{
    /// <summary>What traced code calls. Each assembly has a copy, and all write through the first.</summary>
    internal static class Trace
    {
        internal const int See = 0, Enters = 1, Leaves = 2, Calls = 3;

        private static readonly Func<int, int, object, int> Tell = Shared();

        private static Func<int, int, object, int> Shared()
        {
            var tell = AppDomain.CurrentDomain.GetData("HarnessTrace") as Func<int, int, object, int> ?? new Writer().Tell;
            AppDomain.CurrentDomain.SetData("HarnessTrace", tell);
            return tell;
        }

        internal static T Value<T>(int site, T value)
        {
            Tell(See, site, value);
            return value;
        }

        /// <summary>For `x++`, whose own value is the old one.</summary>
        internal static void Stepped<T>(int site, T before, int step) =>
            Tell(See, site, before is IConvertible && before.GetType().IsPrimitive && !(before is char)
                ? Convert.ToDouble(before, CultureInfo.InvariantCulture) + step
                : (object)typeof(T));

        internal static void At(int site) => Tell(Calls, site, null);

        internal static int Enter(int site) => Tell(Enters, site, null);

        internal static void Leave(int from) => Tell(Leaves, from, null);
    }

    internal sealed class Writer
    {
        private const int Items = 8;

        private readonly string folder = Environment.GetEnvironmentVariable("HARNESS_TRACE");
        private readonly bool once = !string.IsNullOrEmpty(Environment.GetEnvironmentVariable("HARNESS_ONCE"));
        private readonly Thread main = Thread.CurrentThread;
        private readonly HashSet<int> seen = new HashSet<int>();
        private readonly System.Diagnostics.Stopwatch sinceCheck = new System.Diagnostics.Stopwatch();
        private StreamWriter file;
        private string mark;
        private long budget;
        private int latest;

        internal int Tell(int what, int site, object value)
        {
            if (folder == null) return 0;
            lock (seen)
            {
                bool isMain = Thread.CurrentThread == main;
                if (what == Trace.See || (once && what != Trace.Leaves))
                {
                    if (IsOn() && (!once || seen.Add((2 * site) + (true.Equals(value) ? 1 : 0))))
                        Write((isMain ? "" : "~") + site + " " + Look(value, Items));
                }
                else if (what == Trace.Enters && isMain && IsOn()) Write(">" + site + " " + latest);
                else if (what == Trace.Leaves && isMain && !once && budget > 0) Write("<");
                if (isMain && what != Trace.Enters) latest = site;
                return latest;
            }
        }

        private void Flush()
        {
            lock (seen) file.Flush();
        }

        private bool IsOn()
        {
            if (file == null)
            {
                file = new StreamWriter(Path.Combine(folder, Guid.NewGuid() + ".trace"), false, new System.Text.UTF8Encoding());
                AppDomain.CurrentDomain.ProcessExit += (sender, reason) => Flush();
                AppDomain.CurrentDomain.UnhandledException += (sender, reason) => Flush();
            }
            else if (sinceCheck.ElapsedMilliseconds < 1) return budget > 0;
            sinceCheck.Restart();
            string[] parts;
            // The harness may write it at any time, so it must not be locked.
            using (var control = new FileStream(Path.Combine(folder, "control"), FileMode.Open, FileAccess.Read, FileShare.ReadWrite))
                parts = new StreamReader(control).ReadToEnd().Split(' ');
            if (parts.Length == 2 && parts[0] != mark)
            {
                mark = parts[0];
                budget = long.Parse(parts[1], CultureInfo.InvariantCulture);
                seen.Clear();
                file.Write("#" + mark + "\n");
            }
            file.Flush();
            return budget > 0;
        }

        private void Write(string line)
        {
            budget -= line.Length + 1;
            file.Write((budget > 0 ? line : "!") + "\n");
            if (once) file.Flush();
        }

        private static string Listed(int size, int most, IEnumerable<string> items) =>
            string.Join(",", items.Take(most).Concat(size > most ? new[] { "+" + (size - most) } : new string[0]));

        private static string Quoted(string text) =>
            "\"" + (text.Length > 64 ? text.Substring(0, 48) + "…" + text.Substring(text.Length - 16) + "…" + text.Length : text)
                .Replace("\n", "\\n") + "\"";

        private static string Look(object value, int most)
        {
            if (value == null) return "null";
            var type = value.GetType();
            var generic = type.IsGenericType ? type.GetGenericTypeDefinition() : null;
            if (value is bool holds) return holds ? "true" : "false";
            if (value is string || value is char || value is Enum) return Quoted(value.ToString());
            if (value is float || value is double)
                return Convert.ToDouble(value, CultureInfo.InvariantCulture).ToString("R", CultureInfo.InvariantCulture).Replace('E', 'e');
            if (type.IsPrimitive || value is decimal) return Convert.ToString(value, CultureInfo.InvariantCulture);
            // Going through these runs none of the game's code.
            if (value is Array || generic == typeof(List<>) || generic == typeof(Queue<>))
                return "[" + Listed(((ICollection)value).Count, most, ((ICollection)value).Cast<object>().Select(item => Look(item, 0))) + "]";
            if (most == 0 || (type.Namespace ?? "").StartsWith("System", StringComparison.Ordinal)) return "?";
            var fields = type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);
            // The field behind a property is called `<Name>k__BackingField`.
            var members = fields.Select(field => Quoted(field.Name.TrimStart('<').Split('>')[0]) + ":" + Look(field.GetValue(value), 0));
            return "{" + Listed(fields.Length, most, members) + "}";
        }
    }
}
