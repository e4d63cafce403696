// The engine-harness protocol loop, in one file. Derive from `Engine` and pass one to `Kit.Serve`.
// On .NET 8 or later it needs no package. It keeps to C# 9 and .NET Standard 2.1 for Unity, where it needs
// System.Text.Json 8 or later.
#nullable enable

namespace EngineHarness
{
    // Inside the namespace, these win over a game's own Action, Type or Path.
    using System;
    using System.Collections;
    using System.Collections.Concurrent;
    using System.Collections.Generic;
    using System.Globalization;
    using System.IO;
    using System.Linq;
    using System.Net.Sockets;
    using System.Numerics;
    using System.Reflection;
    using System.Runtime.CompilerServices;
    using System.Text;
    using System.Text.Json;
    using System.Text.Json.Nodes;
    using System.Text.Json.Serialization;
    using System.Text.Json.Serialization.Metadata;
    using System.Text.RegularExpressions;
    using System.Threading;
    using System.Threading.Tasks;

    /// <summary>Thrown by NewGame, Load, Command or Tick when the game's rules say no.</summary>
    public sealed class Refusal : Exception
    {
        public Refusal(string reason) : base(reason) { }
    }

    /// <summary>The views to compare: an object or a dictionary, with a member for each channel.</summary>
    public sealed record Checkpoint(object Views, IEnumerable<string>? Caveats = null)
    {
#if !NET
        // The stock properties need the type IsExternalInit, and one declared here would clash with a project's own.
        public object Views { get; } = Views;
        public IEnumerable<string>? Caveats { get; } = Caveats;
#endif
    }

    /// <summary>A deterministic engine. Throw a Refusal to say no; any other exception is a fault.</summary>
    public abstract class Engine
    {
        public abstract string Name { get; }
        public abstract string Version { get; }
        /// <summary>The version of the suite that this engine claims to match.</summary>
        public virtual string? Implements => null;
        /// <summary>What scenarios may list in "requires". Null claims everything.</summary>
        public virtual IEnumerable<string>? Features => null;

        /// <summary>Replaces the whole game, undrained output included.</summary>
        public abstract void NewGame(JsonElement options);
        public abstract void Command(string op, JsonElement args);
        /// <summary>Advances one step. The input is null unless the scenario gives one.</summary>
        public abstract void Tick(double dt, JsonElement? input);
        /// <summary>Changes nothing, except that it drains the streams.</summary>
        public abstract Checkpoint Checkpoint();
        /// <summary>Optional: replaces the game with a save. The name is a fixture's, or empty on a reload.</summary>
        public virtual void Load(byte[] data, string name, JsonElement options) => throw new Kit.Declined();
        /// <summary>Optional: gives what Load accepts.</summary>
        public virtual byte[] Save() => throw new Kit.Declined();
        /// <summary>Optional: draws the game, for people to look at.</summary>
        public virtual (string MediaType, byte[] Data) Screenshot() => throw new Kit.Declined();
    }

    public static class Kit
    {
        /// <summary>For arguments and saves: camelCase, fields included, and numbers also read from strings.</summary>
        public static JsonSerializerOptions Json { get; } = new()
        {
            PropertyNamingPolicy = JsonNamingPolicy.CamelCase,
            IncludeFields = true,
            MaxDepth = 512,
            NumberHandling =
                JsonNumberHandling.AllowReadingFromString | JsonNumberHandling.AllowNamedFloatingPointLiterals,
            Converters =
            {
                new UnityStructs(),
#if !NET
                new NearestDouble(),
#endif
            },
        };

        internal sealed class Declined : Exception { }

        /// <summary>
        /// Records a value from inside a step, for `harness explain`. It does nothing unless the harness has asked.
        /// A helper that calls it can take the last two parameters itself, to place the note at the helper's caller.
        /// </summary>
        public static void Note<T>(
            string name, T value, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
            Notes.Kept?.Keep(name, value, file, line);

        /// <summary>
        /// Answers requests on stdin until it closes. From here on, Console.Out is stderr.
        /// With HARNESS_CONNECT set it answers on that socket, and leaves stdin and stdout alone.
        /// </summary>
        public static void Serve(Engine engine)
        {
            var (address, token) = (TakeVariable("HARNESS_CONNECT"), TakeVariable("HARNESS_TOKEN"));
            if (address != "")
            {
                ServeSocket(engine, address, token);
                return;
            }
            using var wire = new StreamWriter(Console.OpenStandardOutput());
            using var requests = new StreamReader(Console.OpenStandardInput());
            Console.SetOut(Console.Error);
            // Native code, or a print before Serve, may have left a line open.
            AnswerAll(engine, requests, wire, beforeReply: "\n");
        }

        static string TakeVariable(string name)
        {
            var value = Environment.GetEnvironmentVariable(name);
            Environment.SetEnvironmentVariable(name, null);
            return value ?? "";
        }

        static void ServeSocket(Engine engine, string address, string token)
        {
            using var socket = new TcpClient { NoDelay = true };
            try
            {
                var parts = Regex.Match(address, @"^\[?(.+?)]?:([0-9]{1,5})$");
                if (!parts.Success) throw new ArgumentException("it is not host:port");
                socket.Connect(parts.Groups[1].Value, int.Parse(parts.Groups[2].Value, CultureInfo.InvariantCulture));
            }
            catch (Exception fault) when (fault is SocketException or ArgumentException)
            {
                Console.Error.WriteLine(
                    $"cannot connect to the harness at {address} (HARNESS_CONNECT): {fault.Message}");
                Environment.Exit(1);
            }
            try
            {
                var stream = socket.GetStream();
                var wire = new StreamWriter(stream, new UTF8Encoding(false, true), bufferSize: 1 << 16);
                wire.Write($"{token}\n");
                wire.Flush();
                AnswerAll(engine, new StreamReader(stream), wire, beforeReply: "");
            }
            catch (IOException)
            {
                // A reset is one way for a socket to close.
            }
        }

        static void AnswerAll(Engine engine, TextReader requests, TextWriter wire, string beforeReply)
        {
            while (requests.ReadLine() is { } line)
            {
                if (!line.StartsWith('{')) continue;
                wire.Write($"{beforeReply}{Answer(engine, line)}\n");
                wire.Flush();
            }
        }

        static string Answer(Engine engine, string line)
        {
            JsonElement? id = null;
            string? method = null;
            string Failure(int code, string message) =>
                JsonSerializer.Serialize(new { jsonrpc = "2.0", id, error = new { code, message } });
            try
            {
                var request = JsonSerializer.Deserialize<JsonElement>(line, Json);
                id = Member(request, "id");
                method = request.GetProperty("method").GetString();
                var result = Dispatch(engine, method, Member(request, "params") ?? default);
                return $"{{\"jsonrpc\":\"2.0\",\"id\":{id?.GetRawText() ?? "null"},\"result\":{Exact.Text(result)}}}";
            }
            catch (Declined)
            {
                return Failure(-32601, $"Method not found: {method}");
            }
            catch (Exception fault)
            {
                Console.Error.WriteLine(fault);
                return Failure(method is null ? -32700 : -32603, $"{fault.GetType().Name}: {fault.Message}");
            }
        }

        static JsonElement? Member(JsonElement value, string name) =>
            value.TryGetProperty(name, out var member) ? member : null;

        static object? Dispatch(Engine engine, string? method, JsonElement parameters)
        {
            JsonElement Param(string name) => parameters.GetProperty(name);
            switch (method)
            {
                case "initialize":
                    return WithoutNulls(("protocol", 1), ("pipelining", true), ("name", engine.Name),
                        ("version", engine.Version), ("implements", engine.Implements), ("features", engine.Features));
                case "newGame":
                    return Outcome(() => engine.NewGame(Param("options")));
                case "load":
                    return Outcome(() =>
                        engine.Load(Param("data").GetBytesFromBase64(), Param("name").GetString()!, Param("options")));
                case "command":
                    return Outcome(() => engine.Command(Param("op").GetString()!, Param("args")));
                case "tick":
#if NET
                    var dt = Param("dt").GetDouble();
#else
                    var dt = Param("dt").Deserialize<double>(Json);
#endif
                    var input = Member(parameters, "input");
                    return Outcome(() =>
                    {
                        for (var steps = Param("times").GetInt64(); steps > 0; steps--) engine.Tick(dt, input);
                    });
                case "checkpoint":
                    return AsResult(engine.Checkpoint());
                case "save":
                    return new { data = Convert.ToBase64String(engine.Save()) };
                case "screenshot":
                    var (mediaType, picture) = engine.Screenshot();
                    return new { mediaType, data = Convert.ToBase64String(picture) };
                case "notes":
                    var on = Param("on").GetBoolean();
                    var (notes, dropped) = (Interlocked.Exchange(ref Notes.Kept, on ? new() : null) ?? new()).Take();
                    return on ? null : WithoutNulls(("notes", notes), ("dropped", dropped > 0 ? dropped : null));
                default:
                    throw new Declined();
            }
        }

        static Dictionary<string, object?> WithoutNulls(params (string Name, object? Value)[] members) =>
            members.Where(one => one.Value is not null).ToDictionary(one => one.Name, one => one.Value);

        static Dictionary<string, object?> AsResult(Checkpoint checkpoint) =>
            WithoutNulls(("views", checkpoint.Views), ("caveats", checkpoint.Caveats));

        static object Outcome(Action action)
        {
            try
            {
                action();
                return new { ok = true };
            }
            catch (Refusal refusal)
            {
                return new { ok = false, reason = refusal.Message };
            }
        }

        /// <summary>
        /// Makes an engine of the public static methods of these types. A command's op names one in any case style, and
        /// its "args" lists the arguments. Each call is an item of the view "events".
        /// An exception or a bad argument is the refusal "threw".
        /// </summary>
        public static Engine Functions(params Type[] types) => new FunctionTable(types);

        sealed class FunctionTable : Engine
        {
            static readonly JsonSerializerOptions Strict = new(Json)
            {
                NumberHandling = JsonNumberHandling.AllowNamedFloatingPointLiterals,
                Converters =
                {
                    new Reader<byte[]>(json => json.Deserialize<List<byte>>()!.ToArray()),
                    new Reader<BigInteger>(json => BigInteger.Parse(json.GetRawText(), CultureInfo.InvariantCulture)),
                },
            };

            readonly ILookup<string, MethodInfo> methods;
            List<object> events = new();

            public FunctionTable(Type[] types) => methods = types
                .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
                .Where(method => !method.IsSpecialName && !method.ContainsGenericParameters)
                .ToLookup(method => Plain(method.Name));

            public override string Name => "functions-csharp";
            public override string Version => "0.0.0";

            public override void NewGame(JsonElement options) => events = new();
            public override void Tick(double dt, JsonElement? input) { }
            public override Checkpoint Checkpoint() => new(new { events = Interlocked.Exchange(ref events, new()) });

            public override void Command(string op, JsonElement args)
            {
                var named = Find(op);
                var list = Member(args, "args") ?? default;
                var given = list.ValueKind switch
                {
                    JsonValueKind.Array => list.EnumerateArray().ToArray(),
                    JsonValueKind.Undefined or JsonValueKind.Null => Array.Empty<JsonElement>(),
                    _ => throw new ArgumentException("args must be a list"),
                };
                var item = new Dictionary<string, object?> { ["op"] = op };
                if (Choose(op, named, given) is { } chosen) Call(chosen.Method, chosen.Values, given.Length, item);
                else item["threw"] = true;
                events.Add(new Written { Text = Exact.Text(item) });
                if (item.ContainsKey("threw")) throw new Refusal("threw");
            }

            static string Plain(string name) => name.Replace("_", "").Replace("-", "").ToLowerInvariant();

            List<MethodInfo> Find(string op)
            {
                var named = methods[Plain(op)].ToList();
                if (named.Count == 0) throw new ArgumentException($"unknown op: {op}");
                if (named.Any(method => method.Name == op)) named.RemoveAll(method => method.Name != op);
                return named;
            }

            /// <summary>The one overload that takes these arguments, or null if none does.</summary>
            static (MethodInfo Method, object?[] Values)? Choose(string op, List<MethodInfo> named, JsonElement[] given)
            {
                var (fitting, faults) = (new List<(MethodInfo, object?[])>(), new List<Exception>());
                foreach (var method in named)
                {
                    try
                    {
                        fitting.Add((method, Read(method.GetParameters(), given)));
                    }
                    catch (Exception fault)
                    {
                        faults.Add(fault);
                    }
                }
                if (fitting.Count == 1) return fitting[0];
                if (fitting.Count > 1)
                    throw new ArgumentException($"{op} names several functions that take these arguments; wrap one");
                // A type that cannot be read at all is no fault of the arguments.
                if (faults.Find(fault => fault is NotSupportedException or InvalidOperationException) is { } unreadable)
                    throw unreadable;
                foreach (var fault in faults) Console.Error.WriteLine($"{op}: {fault.Message}");
                return null;
            }

            static object?[] Read(ParameterInfo[] parameters, JsonElement[] given)
            {
                if (given.Length > parameters.Length || parameters.Skip(given.Length).Any(rest => !rest.IsOptional))
                    throw new ArgumentException($"expected {parameters.Length} arguments, but got {given.Length}");
                return parameters.Select(parameter => parameter.ParameterType)
                    .Select(type => type.IsByRef ? type.GetElementType()! : type)
                    .Select((type, at) => at < given.Length ? given[at].Deserialize(type, Strict) : Type.Missing)
                    .ToArray();
            }

            static void Call(MethodInfo method, object?[] values, int count, Dictionary<string, object?> item)
            {
                var before = Exact.Text(new { args = values[..count] });
                try
                {
                    item["result"] = Finished(method.Invoke(null, values), method.ReturnType);
                }
                catch (Exception fault)
                {
                    Console.Error.WriteLine(fault is TargetInvocationException ? fault.InnerException : fault);
                    item["threw"] = true;
                }
                if (Exact.Text(new { args = values[..count] }) != before) item["args"] = values[..count];
            }

            /// <summary>A task or an iterator has yet to run, and may still throw.</summary>
            static object? Finished(object? result, Type declared)
            {
                if (result is IEnumerable items and IEnumerator) return Items.Listed(items);
                if (result is not Task task) return result;
                task.GetAwaiter().GetResult();
                return declared.GetProperty("Result")?.GetValue(task);
            }

            sealed class Reader<T> : JsonConverter<T>
            {
                readonly Func<JsonElement, T> read;

                public Reader(Func<JsonElement, T> read) => this.read = read;

                public override T Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
                    read(JsonElement.ParseValue(ref reader));

                public override void Write(Utf8JsonWriter writer, T value, JsonSerializerOptions options) =>
                    throw new NotSupportedException();
            }
        }

        /// <summary>
        /// Wraps an engine, for a game to call in its place, and writes each call to a play log.
        /// It looks at the views after a start and then every so many steps, just before the game's next call; 0 is
        /// never. What that drains from a stream is handed to the game at its own next checkpoint.
        /// An earlier log is set aside. If the log cannot be written, it says so on stderr and the game goes on.
        /// </summary>
        public sealed class Recorder : Engine, IDisposable
        {
            readonly Engine engine;
            readonly PlayLog log;
            readonly int every;
            readonly Dictionary<string, bool> isStream = new();
            readonly Dictionary<string, Items> held = new();
            long stepsSinceViews;
            bool isLookDue;

            public Recorder(Engine engine, string path, int every = 60) =>
                (this.engine, log, this.every) = (engine, new(path), every);

            public override string Name => engine.Name;
            public override string Version => engine.Version;
            public override string? Implements => engine.Implements;
            public override IEnumerable<string>? Features => engine.Features;

            public override void NewGame(JsonElement options)
            {
                Call("newGame", () => $"\"options\":{AsGiven(options)}", () => engine.NewGame(options));
                Started();
            }

            public override void Load(byte[] data, string name, JsonElement options)
            {
                string Members() => $"\"data\":\"{Convert.ToBase64String(data)}\","
                    + $"\"name\":{Exact.Text(name)},\"options\":{AsGiven(options)}";
                Call("load", Members, () => engine.Load(data, name, options));
                Started();
            }

            public override void Command(string op, JsonElement args) => Call(
                "command", () => $"\"op\":{Exact.Text(op)},\"args\":{AsGiven(args)}", () => engine.Command(op, args));

            public override void Tick(double dt, JsonElement? input)
            {
                // With no quotes around NaN or an infinity, as the engine gets a number.
                string Members() => $"\"dt\":{Exact.Text(dt).Trim('"')},\"times\":1"
                    + (input is { ValueKind: not JsonValueKind.Undefined } given ? $",\"input\":{AsGiven(given)}" : "");
                Call("tick", Members, () => engine.Tick(dt, input));
                isLookDue |= ++stepsSinceViews >= every;
            }

            public override Checkpoint Checkpoint()
            {
                var taken = LoggedCheckpoint();
                if (held.Count == 0) return taken;
                var channels = Channels.Of(taken.Views);
                var joined = new Dictionary<string, object?>();
                foreach (var (channel, items) in held)
                    joined[channel] = items.Then(Items.Of(channels.GetValueOrDefault(channel))).AsView();
                held.Clear();
                return new(Channels.With(taken.Views, joined), taken.Caveats);
            }

            public override byte[] Save() => engine.Save();
            public override (string MediaType, byte[] Data) Screenshot() => engine.Screenshot();

            /// <summary>Writes the last views, and closes the log. Later calls only reach the engine.</summary>
            public void Dispose()
            {
                isLookDue |= stepsSinceViews > 0;
                LookIfDue();
                log.Dispose();
            }

            // Unlike in a view, no number becomes a string.
            static string AsGiven(JsonElement value) =>
                value.ValueKind == JsonValueKind.Undefined ? "{}" : JsonSerializer.Serialize(value, Json);

            void Call(string method, Func<string> members, Action action)
            {
                LookIfDue();
                log.Begin(method, members);
                try
                {
                    action();
                }
                catch (Exception fault) // A `finally` may not run when the exception ends the process.
                {
                    log.End(() => fault is Refusal ? new { ok = false, reason = fault.Message } : null);
                    throw;
                }
                log.End(() => method == "tick" ? null : new { ok = true });
            }

            void Started()
            {
                held.Clear();
                isLookDue = true;
            }

            Checkpoint LoggedCheckpoint()
            {
                (stepsSinceViews, isLookDue) = (0, false);
                log.Begin("checkpoint", () => "");
                try
                {
                    var taken = engine.Checkpoint();
                    log.End(() => AsResult(taken = Channels.Settled(taken)));
                    return taken;
                }
                catch
                {
                    log.End(() => null);
                    throw;
                }
            }

            // A fault in the recorder's own look stops the recording, and is not the game's.
            void LookIfDue()
            {
                if (isLookDue && every > 0) log.Attempt(Look);
            }

            void Look()
            {
                var unknown = new Dictionary<string, Items>();
                foreach (var (channel, view) in Channels.Of(LoggedCheckpoint().Views))
                {
                    if (!isStream.GetValueOrDefault(channel, true) || Items.Of(view) is not { } items) continue;
                    if (!isStream.ContainsKey(channel)) unknown[channel] = items;
                    else held[channel] = held.GetValueOrDefault(channel)?.Then(items) ?? items;
                }
                if (unknown.Count == 0) return;
                var again = Channels.Of(engine.Checkpoint().Views);
                foreach (var (channel, items) in unknown)
                {
                    isStream[channel] = Items.Of(again.GetValueOrDefault(channel)) is null;
                    if (isStream[channel]) held[channel] = items;
                }
            }
        }

        /// <summary>Reads views by channel, and copies them in their own type with some replaced.</summary>
        static class Channels
        {
            static readonly MethodInfo Clone =
                typeof(object).GetMethod(nameof(MemberwiseClone), BindingFlags.Instance | BindingFlags.NonPublic)!;
            static readonly ConcurrentDictionary<Type, FieldInfo[]> Fields = new();

            public static Dictionary<string, object?> Of(object? views)
            {
                var channels = new Dictionary<string, object?>();
                if (views is IEnumerable<KeyValuePair<string, object?>> pairs)
                    foreach (var (name, view) in pairs) channels[name] = view;
                else if (views is IDictionary entries)
                    foreach (DictionaryEntry entry in entries) channels[$"{entry.Key}"] = entry.Value;
                else if (FieldsOf(views) is { } fields)
                    foreach (var field in fields) channels[NameOf(field)] = field.GetValue(views);
                else if (Exact.Element(views) is { ValueKind: JsonValueKind.Object } members)
                    foreach (var member in members.EnumerateObject()) channels[member.Name] = member.Value;
                return channels;
            }

            public static object With(object views, Dictionary<string, object?> replaced)
            {
                var channels = Of(views);
                foreach (var (name, view) in replaced) channels[name] = view;
                return IfPossible(() => Rebuilt(views, channels)) ?? channels;
            }

            /// <summary>Runs each iterator into a list, as one that drains a queue gives its items once.</summary>
            public static Checkpoint Settled(Checkpoint taken)
            {
                if (taken.Views is JsonNode or JsonElement) return taken;
                // What OrderBy gives is left alone, as a List cannot stand in for it.
                static bool IsIterator(object? view) => view is IEnumerable and IEnumerator
                    && view.GetType().GetInterface(typeof(IOrderedEnumerable<>).Name) is null;
                var lists = Of(taken.Views).Where(view => IsIterator(view.Value))
                    .ToDictionary(view => view.Key, view => (object?)Items.Listed((IEnumerable)view.Value!));
                return lists.Count == 0 ? taken : new(With(taken.Views, lists), taken.Caveats);
            }

            static object? Rebuilt(object views, Dictionary<string, object?> channels)
            {
                if (FieldsOf(views) is { } fields)
                {
                    var copy = Clone.Invoke(views, null);
                    foreach (var field in fields) field.SetValue(copy, channels[NameOf(field)]);
                    return copy;
                }
                if (views is not (IDictionary or IEnumerable<KeyValuePair<string, object?>>))
                    return Exact.Element(channels).Deserialize(views.GetType(), Json);
                var empty = Activator.CreateInstance(views.GetType());
                foreach (var (name, view) in channels)
                {
                    if (empty is IDictionary<string, object?> pairs) pairs[name] = view;
                    else ((IDictionary)empty!)[name] = view;
                }
                return empty;
            }

            static FieldInfo[]? FieldsOf(object? views) =>
                views is null || Exact.Options.GetTypeInfo(views.GetType()).Kind != JsonTypeInfoKind.Object
                    ? null
                    : Fields.GetOrAdd(
                        views.GetType(), type => Exact.Lineage(type).SelectMany(Exact.FieldsNotIgnored).ToArray());

            static string NameOf(FieldInfo field) => JsonNamingPolicy.CamelCase.ConvertName(Exact.BareName(field));
        }

        /// <summary>Gives null where a game's own type cannot be built.</summary>
        static object? IfPossible(Func<object?> build)
        {
            try
            {
                return build();
            }
            catch (Exception)
            {
                return null;
            }
        }

        /// <summary>The items of a view that is a list or a string: a copy, as an engine may reuse it.</summary>
        sealed class Items
        {
            readonly Type viewType;
            readonly IList list;
            /// <summary>Whether a converter made the items, which are then chars or JsonElements.</summary>
            readonly bool isConverted;

            Items(Type viewType, IList list, bool isConverted) =>
                (this.viewType, this.list, this.isConverted) = (viewType, list, isConverted);

            /// <summary>Null if it has none.</summary>
            public static Items? Of(object? view)
            {
                if (view is null) return null;
                var kind = view is string or Array
                    ? JsonTypeInfoKind.Enumerable
                    : Exact.Options.GetTypeInfo(view.GetType()).Kind;
                var items = kind switch
                {
                    JsonTypeInfoKind.Enumerable when view is IEnumerable sequence => Listed(sequence),
                    JsonTypeInfoKind.Object or JsonTypeInfoKind.Dictionary => null,
                    _ when view is JsonObject or JsonElement { ValueKind: JsonValueKind.Object } => null,
                    _ => (IList?)IfPossible(() => Converted(Exact.Element(view))),
                };
                var isConverted = kind == JsonTypeInfoKind.None || view is not IEnumerable;
                return items is { Count: > 0 } ? new(view.GetType(), items, isConverted) : null;
            }

            public static IList Listed(IEnumerable sequence)
            {
                var faces = sequence.GetType().GetInterfaces();
                var itemType = faces.FirstOrDefault(face => face.Name == typeof(IEnumerable<>).Name)
                    ?.GenericTypeArguments[0];
                var list = (IList)Activator.CreateInstance(typeof(List<>).MakeGenericType(itemType ?? typeof(object)))!;
                foreach (var item in sequence) list.Add(item);
                return list;
            }

            static IList? Converted(JsonElement json) => json.ValueKind switch
            {
                JsonValueKind.Array => json.EnumerateArray().ToList(),
                JsonValueKind.String => json.GetString()!.ToList(),
                _ => null,
            };

            public Items Then(Items? later)
            {
                if (later is null) return this;
                var both = list.GetType() == later.list.GetType() ? list : list.Cast<object?>().ToList();
                foreach (var item in later.list) both.Add(item);
                return new(later.viewType, both, later.isConverted);
            }

            /// <summary>In the type that the engine gave, or else as a List.</summary>
            public object AsView()
            {
                var isText = (isConverted || viewType == typeof(string)) && list is List<char>;
                object plain = isText ? string.Concat(list.Cast<char>()) : list;
                if (viewType.IsInstanceOfType(plain)) return plain;
                // An iterator, or the like, was known to the game only by its interfaces.
                if (!viewType.IsVisible && viewType.Name.StartsWith('<')) return plain;
                object? Reread() => IfPossible(() => Exact.Element(plain).Deserialize(viewType, Json));
                if (isConverted) return Reread() ?? plain;
                return InOrder(Filled) ?? InOrder(() => Activator.CreateInstance(viewType, new object[] { list }))
                    ?? InOrder(Extended) ?? plain;
            }

            object? InOrder(Func<object?> build) => IfPossible(() =>
                build() is IEnumerable built && built.Cast<object?>().SequenceEqual(list.Cast<object?>())
                    ? built
                    : null);

            object Filled()
            {
                if (viewType.IsArray)
                {
                    var array = Array.CreateInstance(viewType.GetElementType()!, list.Count);
                    list.CopyTo(array, 0);
                    return array;
                }
                var filled = (IList)Activator.CreateInstance(viewType)!;
                foreach (var item in list) filled.Add(item);
                return filled;
            }

            // The way to build an ImmutableArray or an ImmutableList.
            object? Extended() => viewType.GetMethod("AddRange", new[] { list.GetType() })
                ?.Invoke(viewType.GetField("Empty")?.GetValue(null), new object[] { list });
        }

        /// <summary>
        /// A file of calls, which never throws: its first failure closes it. Nothing waits in a buffer, so a call that
        /// kills the process is its last, unclosed line.
        /// </summary>
        sealed class PlayLog : IDisposable
        {
            readonly string path;
            FileStream? file;
            bool isClosed;

            public PlayLog(string path)
            {
                this.path = path;
                Attempt(SetAside);
                Attempt(() => file = new(path, FileMode.Create, FileAccess.Write, FileShare.Read, bufferSize: 1));
            }

            public void Begin(string method, Func<string> members) =>
                Attempt(() => Write($"{{\"method\":\"{method}\",\"params\":{{{members()}}}"));

            public void End(Func<object?> resultOf) => Attempt(() =>
            {
                var ending = "}\n";
                try
                {
                    if (resultOf() is { } result) ending = $",\"result\":{Exact.Text(result)}}}\n";
                }
                finally // The line is whole even if its result cannot be written.
                {
                    Write(ending);
                }
            });

            public void Attempt(Action action)
            {
                try
                {
                    if (!isClosed) action();
                }
                catch (Exception fault)
                {
                    Close(fault);
                }
            }

            public void Dispose() => Close(null);

            // Renames an earlier play.jsonl to the first of play.1.jsonl, play.2.jsonl and so on that is free.
            void SetAside()
            {
                if (new FileInfo(path) is not { Exists: true, Length: > 0 } earlier) return;
                // A link has a length of its own, whatever it leads to.
                if (earlier.Attributes.HasFlag(FileAttributes.ReparsePoint) && !LeadsToBytes()) return;
                var extension = earlier.Name.LastIndexOf('.') > 0 ? earlier.Extension : "";
                var stem = path.Substring(0, path.Length - extension.Length);
                var names = Enumerable.Range(1, int.MaxValue).Select(number => $"{stem}.{number}{extension}");
                File.Move(path, names.First(name => !File.Exists(name) && !Directory.Exists(name)));
            }

            bool LeadsToBytes()
            {
                using var target = new FileStream(path, FileMode.OpenOrCreate, FileAccess.Write, FileShare.ReadWrite);
                return target.CanSeek && target.Length > 0;
            }

            void Write(string text)
            {
                file?.Write(Encoding.UTF8.GetBytes(text));
                file?.Flush();
            }

            void Close(Exception? why)
            {
                if (isClosed) return;
                isClosed = true;
                try
                {
                    file?.Dispose();
                }
                catch (Exception fault)
                {
                    why ??= fault;
                }
                try
                {
                    if (why is not null) Console.Error.WriteLine($"stopped recording to {path}: {why.Message}");
                }
                catch (IOException)
                {
                    // It may be on the same full disk.
                }
            }
        }

        /// <summary>JSON text that is already exact.</summary>
        sealed class Written
        {
            public string Text = "";
        }

        sealed class Notes
        {
            const int MaxNotes = 100_000;

            /// <summary>Null while notes are off.</summary>
            public static Notes? Kept;

            readonly List<object> notes = new();
            long dropped;

            // Stack traces are slow, and inlining takes frames out of them, so a note has only the place it is given.
            public void Keep<T>(string name, T value, string file, int line)
            {
                lock (notes)
                {
                    if (notes.Count >= MaxNotes) dropped++;
                    else notes.Add(new { name, value = Snapshot(value), at = new[] { $"{file}:{line}" } });
                }
            }

            public (object[] Notes, long Dropped) Take()
            {
                lock (notes) return (notes.ToArray(), dropped);
            }

            static object Snapshot(object? value)
            {
                try
                {
                    return new Written { Text = Exact.Text(value) };
                }
                catch (Exception fault)
                {
                    return $"unwritable: {fault.Message}";
                }
            }
        }

        /// <summary>
        /// Reads and writes Unity's structs by their fields, private ones too. Their properties are computed, some
        /// without end (Vector3.normalized, Color.linear), and a game cannot mark them [JsonIgnore].
        /// </summary>
        sealed class UnityStructs : JsonConverterFactory
        {
            public override bool CanConvert(Type type) =>
                type.IsValueType && !type.IsEnum && type.Namespace?.Split('.')[0] is "UnityEngine" or "Unity"
                && !typeof(IEnumerable).IsAssignableFrom(type)
                // Reflection sees only the first item of a fixed buffer.
                && !FieldsOf(type).Any(field => field.IsDefined(typeof(FixedBufferAttribute)));

            public override JsonConverter? CreateConverter(Type type, JsonSerializerOptions options) =>
                (JsonConverter?)Activator.CreateInstance(typeof(ByFields<>).MakeGenericType(type));

            // Color32 has an int that lies over its four bytes.
            static IEnumerable<FieldInfo> FieldsOf(Type type) =>
                type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic)
                    .Where(field => field.IsPublic || type.FullName != "UnityEngine.Color32");

            sealed class ByFields<T> : JsonConverter<T> where T : struct
            {
                readonly Dictionary<string, FieldInfo> fields = FieldsOf(typeof(T))
                    .ToDictionary(field => JsonNamingPolicy.CamelCase.ConvertName(Exact.BareName(field)));

                public override void Write(Utf8JsonWriter writer, T value, JsonSerializerOptions options)
                {
                    object boxed = value;
                    writer.WriteStartObject();
                    foreach (var (name, field) in fields)
                    {
                        writer.WritePropertyName(name);
                        JsonSerializer.Serialize(writer, field.GetValue(boxed), options);
                    }
                    writer.WriteEndObject();
                }

                public override T Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options)
                {
                    if (reader.TokenType != JsonTokenType.StartObject) throw new JsonException();
                    object boxed = default(T);
                    foreach (var member in JsonElement.ParseValue(ref reader).EnumerateObject())
                    {
                        if (!fields.TryGetValue(member.Name, out var field))
                            throw new JsonException(
                                $"{type.Name} has no field {member.Name}; it has {string.Join(", ", fields.Keys)}.");
                        field.SetValue(boxed, member.Value.Deserialize(field.FieldType, options));
                    }
                    return (T)boxed;
                }
            }
        }

        /// <summary>Rewrites or refuses what System.Text.Json would drop, distort or reject.</summary>
        static class Exact
        {
            const long MaxExact = 1L << 53;
            const int MaxDepth = 500;
            const BindingFlags Declared =
                BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;
            const string Copy = "copy what you want into an object of your own";

            public static JsonSerializerOptions Options { get; } = new(Kit.Json)
            {
                TypeInfoResolver = new DefaultJsonTypeInfoResolver
                {
                    Modifiers = { RefuseToDropFields, RefuseToDropCollectionFields, KeepQuotedDecimals },
                },
                Converters =
                {
#if NET // Otherwise Kit.Json has brought a converter.
                    new Writer<double>(WriteFloat),
#endif
                    new Writer<float>((writer, value) => WriteFloat(writer, value)),
                    new Writer<long>((writer, value) => WriteInteger(writer, value)),
                    new Writer<ulong>((writer, value) => WriteInteger(writer, value)),
#if NET
                    new Writer<Half>((writer, value) => WriteFloat(writer, (double)value)),
                    new Writer<Int128>((writer, value) => WriteInteger(writer, value)),
                    new Writer<UInt128>((writer, value) => WriteInteger(writer, value)),
#endif
                    new Writer<BigInteger>(WriteInteger),
                    new Writer<decimal>(WriteDecimal),
                    new Writer<string>(WriteString),
                    new Writer<char>((writer, unit) => WriteString(writer, unit.ToString())),
                    new Writer<byte[]>((writer, bytes) => Write(writer, bytes.Select(value => (int)value))),
                    new Writer<JsonElement>(WriteElement),
                    new Writer<JsonNode>(WriteNode),
                    new Writer<Written>((writer, json) => writer.WriteRawValue(json.Text, skipInputValidation: true)),
#if !NET9_0_OR_GREATER
                    new NestedCollections(),
#endif
                },
            };

            /// <summary>Writes a value whole, or throws what would be lost and where.</summary>
            public static string Text(object? value)
            {
                try
                {
                    return JsonSerializer.Serialize(value, Options);
                }
                catch (Exception fault) when (fault is NotSupportedException or JsonException)
                {
                    throw new NotSupportedException(Explain(fault, PathOfFault(value)));
                }
            }

            public static JsonElement Element(object? value) => JsonSerializer.SerializeToElement(value, Options);

            static string Explain(Exception fault, List<string> path)
            {
                var why = fault.GetBaseException().Message;
                if (path.Count >= MaxDepth)
                {
                    // A cycle's path goes round and round. Keep the first round.
                    bool Repeats(int end) => Enumerable.Range(0, end)
                        .Any(start => path.Skip(end).SequenceEqual(path.Skip(start).Take(path.Count - end)));
                    var shown = Enumerable.Range(1, path.Count / 2).Where(Repeats).DefaultIfEmpty(12).First();
                    path = path.GetRange(0, shown);
                    why = $"this is a cycle, or nests over {MaxDepth} levels deep; mark the way back [JsonIgnore]";
                }
                else if (!why.Contains("; "))
                {
                    why = $"{Regex.Replace(why, @"\.?( Path: \$.*)?$", "")}; mark it [JsonIgnore], or {Copy}";
                }
                return path.Count == 0 ? why : $"/{string.Join("/", path)}: {why}";
            }

            // The serializer's own path has no keys and no indexes, so write the value again, and see where it stops.
            static List<string> PathOfFault(object? value)
            {
                using var text = new MemoryStream();
                var writer = new Utf8JsonWriter(text, new() { MaxDepth = Options.MaxDepth });
                IfPossible(() => { Write(writer, value); return null; });
                writer.Flush();
                text.WriteByte((byte)' '); // So that a last number counts as finished.
                var state = new JsonReaderState(new() { MaxDepth = Options.MaxDepth + 1 });
                var reader = new Utf8JsonReader(text.ToArray(), isFinalBlock: false, state);
                // For each open level: a list's index, or an object's key, which is null between members.
                var steps = new List<object?>();
                while (reader.Read())
                {
                    var token = reader.TokenType;
                    if (token is JsonTokenType.EndArray or JsonTokenType.EndObject) steps.RemoveAt(steps.Count - 1);
                    if (token is JsonTokenType.StartArray) steps.Add(0);
                    else if (token is JsonTokenType.StartObject) steps.Add(null);
                    else if (token is JsonTokenType.PropertyName) steps[^1] = reader.GetString();
                    else if (steps.Count > 0) steps[^1] = (steps[^1] as int?) + 1;
                }
                return steps.Where(step => step is not null).Select(step => $"{step}").ToList();
            }

            static void Write(Utf8JsonWriter writer, object? value) => JsonSerializer.Serialize(writer, value, Options);

            public static void WriteFloat(Utf8JsonWriter writer, double value)
            {
                if (double.IsFinite(value)) writer.WriteNumberValue(value);
                else writer.WriteStringValue(value.ToString(CultureInfo.InvariantCulture));
            }

            static void WriteInteger(Utf8JsonWriter writer, BigInteger value)
            {
                if (BigInteger.Abs(value) <= MaxExact) writer.WriteNumberValue((long)value);
                else writer.WriteStringValue(value.ToString(CultureInfo.InvariantCulture));
            }

            // The harness reads a number as a double, so a decimal that no double stands for goes as a string.
            static void WriteDecimal(Utf8JsonWriter writer, decimal value)
            {
                var invariant = CultureInfo.InvariantCulture;
                var digits = value.ToString("0.############################", invariant);
#if NET
                var nearest = double.Parse(digits, invariant).ToString(invariant);
#else
                var nearest = NearestDouble.Shortest(NearestDouble.Parse(digits));
#endif
                if (decimal.TryParse(nearest, NumberStyles.Float, invariant, out var read) && read == value)
                    writer.WriteNumberValue(value);
                else
                    writer.WriteStringValue(digits);
            }

            // The serializer ignores WriteAsString for a type that has a converter, as decimal has here.
            static void KeepQuotedDecimals(JsonTypeInfo contract)
            {
                foreach (var member in contract.Properties)
                {
                    var (type, handling) = (member.PropertyType, member.NumberHandling ?? contract.NumberHandling);
                    Type?[] parts = { type, type.GetElementType(), type.GenericTypeArguments.LastOrDefault() };
                    if (handling?.HasFlag(JsonNumberHandling.WriteAsString) == true && parts.Contains(typeof(decimal)))
                        member.CustomConverter ??=
                            (JsonConverter?)Activator.CreateInstance(typeof(Quoted<>).MakeGenericType(type));
                }
            }

            // The stock writer turns every lone surrogate into U+FFFD, so different strings would hash alike.
            static void WriteString(Utf8JsonWriter writer, string text)
            {
#if NET
                var hasSurrogate = text.AsSpan().ContainsAnyInRange('\ud800', '\udfff');
#else
                var hasSurrogate = text.Any(char.IsSurrogate);
#endif
                if (!hasSurrogate) writer.WriteStringValue(text);
                else writer.WriteRawValue($"\"{string.Concat(text.Select(unit => $"\\u{(int)unit:x4}"))}\"");
            }

            static bool IsInteger(string number) => number.AsSpan().IndexOfAny(".eE") < 0;

            static void WriteElement(Utf8JsonWriter writer, JsonElement element)
            {
                if (element.ValueKind == JsonValueKind.Object)
                    Write(writer, element.EnumerateObject().ToDictionary(one => one.Name, one => one.Value));
                else if (element.ValueKind == JsonValueKind.Array)
                    Write(writer, element.EnumerateArray().ToList());
                else if (element.ValueKind == JsonValueKind.Number && IsInteger(element.GetRawText()))
                    WriteInteger(writer, BigInteger.Parse(element.GetRawText(), CultureInfo.InvariantCulture));
                else
                    element.WriteTo(writer);
            }

            static void WriteNode(Utf8JsonWriter writer, JsonNode node) => Write(writer, node switch
            {
                JsonObject members => members.ToDictionary(member => member.Key, member => member.Value),
                JsonArray items => items.ToList(),
                _ => node.GetValue<object>(),
            });

            // What a field shares with its property: hp, _hp, m_Hp and the compiler's <Hp>… all back Hp.
            public static string BareName(MemberInfo member) => Regex.Replace(member.Name, "^(<|m?_)|>.*", "");

            static bool SameName(MemberInfo one, MemberInfo other) =>
                BareName(one).Equals(BareName(other), StringComparison.OrdinalIgnoreCase);

            public static IEnumerable<Type> Lineage(Type? type) =>
                type is null ? Type.EmptyTypes : Lineage(type.BaseType).Prepend(type);

            public static IEnumerable<FieldInfo> FieldsNotIgnored(Type type)
            {
                var ignored = type.GetMembers(Declared).Where(member => member.IsDefined(typeof(JsonIgnoreAttribute)));
                return type.GetFields(Declared).Where(field => !ignored.Any(member => SameName(member, field)));
            }

            static bool BacksOverride(FieldInfo field) => field.DeclaringType!.GetProperties().Any(property =>
                SameName(property, field) && property.GetMethod?.GetBaseDefinition().DeclaringType is { } first
                && first != field.DeclaringType && property.DeclaringType == field.DeclaringType);

            static void RefuseToDropFields(JsonTypeInfo contract)
            {
                if (contract.Kind != JsonTypeInfoKind.Object) return;
                var (declared, ownCallback) = (contract.Type, contract.OnSerializing);
                var members = contract.Properties
                    .Select(member => (member.Get, Info: (MemberInfo)member.AttributeProvider!))
                    .Where(member => member.Get is not null || member.Info.IsDefined(typeof(JsonIgnoreAttribute)));
                var hidden = Lineage(declared).SelectMany(FieldsNotIgnored)
                    .Where(field => !field.IsPublic && !members.Any(member => SameName(member.Info, field)))
                    .Select(BareName).FirstOrDefault();
                var shadowed = Lineage(declared).SelectMany(FieldsNotIgnored).Where(field => !BacksOverride(field))
                    .GroupBy(BareName).FirstOrDefault(fields =>
                        fields.Count() > Math.Max(1, members.Count(member => SameName(member.Info, fields.First()))));
                contract.OnSerializing = value =>
                {
                    if (value.GetType() != declared)
                        throw new NotSupportedException(
                            $"This {value.GetType().Name} would be written as the base type {declared.Name}, "
                            + "without its own fields; declare it as object, or add [JsonDerivedType].");
                    if (hidden is not null)
                        throw new NotSupportedException($"The field {hidden} of {declared.Name} is not public; mark it "
                            + $"[JsonInclude] or [JsonIgnore], or {Copy}.");
                    if (shadowed is not null)
                        throw new NotSupportedException($"The field {shadowed.Key} of {declared.Name} would be lost, "
                            + "as a subclass has one of that name; rename either.");
                    ownCallback?.Invoke(value);
                };
            }

            // A collection is written as its items alone.
            static void RefuseToDropCollectionFields(JsonTypeInfo contract)
            {
                var isCollection = contract.Kind is JsonTypeInfoKind.Enumerable or JsonTypeInfoKind.Dictionary;
#if NET9_0_OR_GREATER
                if (isCollection) contract.OnSerializing += CheckCollection;
#else
                // System.Text.Json 8 has no callback for a collection, so check its declared type,
                // and each member that holds one.
                if (isCollection) CheckCollectionType(contract.Type);
                foreach (var member in contract.Properties)
                {
                    if (member.Get is not { } get || member.CustomConverter is not null) continue;
                    if (!typeof(IEnumerable).IsAssignableFrom(member.PropertyType)) continue;
                    member.Get = owner =>
                    {
                        var value = get(owner);
                        if (value is not null && Options.GetTypeInfo(member.PropertyType).Kind != JsonTypeInfoKind.None)
                            CheckCollection(value);
                        return value;
                    };
                }
#endif
            }

            static readonly ConcurrentDictionary<Type, string?> FieldsBesideItems = new();

#if !NET9_0_OR_GREATER
            /// <summary>Writes inner collections as objects, so that each is checked as its real type.</summary>
            sealed class NestedCollections : JsonConverterFactory
            {
                public override bool CanConvert(Type type)
                {
                    if (IsOwn(type) || !HoldsItems(type) || !(type.IsSZArray || type.IsGenericType)) return false;
                    var parts = type.IsSZArray ? new[] { type.GetElementType()! } : type.GenericTypeArguments;
                    // Keys that are objects may be written alike.
                    return (typeof(IDictionary).IsAssignableFrom(type) && parts[0] == typeof(object))
                        || (!parts[^1].IsSealed && HoldsItems(parts[^1]) && parts[^1] != typeof(JsonNode));
                }

                public override JsonConverter? CreateConverter(Type type, JsonSerializerOptions options) =>
                    (JsonConverter?)Activator.CreateInstance(typeof(Nested<>).MakeGenericType(type));
            }

            sealed class Nested<T> : Writer<T> where T : IEnumerable
            {
                public Nested() : base(WriteItems) { }

                public override bool CanConvert(Type type) => type == typeof(T);

                static void WriteItems(Utf8JsonWriter writer, T items)
                {
                    CheckCollection(items);
                    if (IsOwn(items.GetType())) Exact.Write(writer, items);
                    else if (items is IDictionary entries) JsonSerializer.Serialize(writer, entries, Options);
                    else JsonSerializer.Serialize<IEnumerable>(writer, items, Options);
                }
            }
#endif

            static void CheckCollection(object items)
            {
                CheckCollectionType(items.GetType());
                if (items is not IDictionary { Keys: IEnumerable<object> keys and not IEnumerable<string> }) return;
                var names = keys.Select(key => Convert.ToString(key, CultureInfo.InvariantCulture));
                if (keys.Select(key => key.GetType()).Distinct().Count() > 1
                    && names.GroupBy(name => name).FirstOrDefault(alike => alike.Count() > 1) is { } twice)
                    throw new NotSupportedException($"Two keys are both written \"{twice.Key}\"; give them one type.");
            }

            static void CheckCollectionType(Type type)
            {
                if (FieldsBesideItems.GetOrAdd(type, FieldBesideItems) is { } field)
                    throw new NotSupportedException(
                        $"The field {field} of {type.Name} would be lost, as a collection is written as its items; "
                        + $"mark it [JsonIgnore], or {Copy}.");
            }

            static bool IsOwn(Type type) =>
                !$"{type.Namespace}.".StartsWith("System.", StringComparison.Ordinal)
                && !type.IsDefined(typeof(CompilerGeneratedAttribute)) && !type.Name.StartsWith('<');

            static bool HoldsItems(Type type) => type != typeof(string) && typeof(IEnumerable).IsAssignableFrom(type);

            static string? FieldBesideItems(Type type)
            {
                if (type.GetInterfaces().Append(type).Any(face => face.Name == typeof(IGrouping<,>).Name)) return "Key";
                var own = Lineage(type).Where(IsOwn).ToList();
                var fields = own.SelectMany(FieldsNotIgnored)
                    .Where(field => !typeof(Delegate).IsAssignableFrom(field.FieldType)).ToList();
                if (!Lineage(type).Any(ancestor => !IsOwn(ancestor) && HoldsItems(ancestor)))
                {
                    // It is written from scratch. Its items show its count, and its storage if it has but one.
                    var stores = own.SelectMany(one => one.GetFields(Declared))
                        .Where(field => HoldsItems(field.FieldType));
                    if (stores.Count() == 1) fields.Remove(stores.First());
                    fields.RemoveAll(field => BareName(field).ToLowerInvariant() is "count" or "length" or "size");
                }
                return fields.Select(BareName).FirstOrDefault();
            }

            static readonly JsonSerializerOptions Quoting =
                new(Kit.Json) { NumberHandling = JsonNumberHandling.WriteAsString };

            sealed class Quoted<T> : Writer<T>
            {
                public Quoted() : base((writer, value) => JsonSerializer.Serialize(writer, value, Quoting)) { }
            }

            class Writer<T> : JsonConverter<T>
            {
                readonly Action<Utf8JsonWriter, T> write;

                public Writer(Action<Utf8JsonWriter, T> write) => this.write = write;

                public override bool CanConvert(Type type) => typeof(T).IsAssignableFrom(type);

                public override void Write(Utf8JsonWriter writer, T value, JsonSerializerOptions options) =>
                    write(writer, value);

                public override T Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
                    throw new NotSupportedException();
            }
        }

#if !NET
        /// <summary>Mono's parser misses the nearest double by one bit, for about one number in 3,000.</summary>
        sealed class NearestDouble : JsonConverter<double>
        {
            const int UnitBits = 1074; // The smallest double is 2^-1074.
            static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;
            static readonly Regex Parts = new(@"([0-9]+)\.?([0-9]*)(?:[eE](.+))?");

            public override double Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options)
            {
                var value = JsonElement.ParseValue(ref reader);
                var text = value.ValueKind == JsonValueKind.String ? value.GetString()! : value.GetRawText();
                var isNumber = double.TryParse(text, NumberStyles.Float, Invariant, out _);
                return isNumber ? Parse(text) : throw new JsonException();
            }

            public override void Write(Utf8JsonWriter writer, double value, JsonSerializerOptions options) =>
                Exact.WriteFloat(writer, value);

            public static double Parse(string text)
            {
                var guess = double.Parse(text, Invariant);
                if (guess == 0 || !double.IsFinite(guess)) return guess;
                var parts = Parts.Match(text).Groups;
                var power = (parts[3].Success ? int.Parse(parts[3].Value, Invariant) : 0) - parts[2].Length;
                var digits = BigInteger.Parse(parts[1].Value + parts[2].Value, Invariant);
                var exact = (digits * BigInteger.Pow(10, Math.Max(power, 0))) << UnitBits;
                var scale = BigInteger.Pow(10, Math.Max(-power, 0));
                var near = BitConverter.DoubleToInt64Bits(Math.Abs(guess));
                var nearest = new[] { near - 1, near, near + 1 }
                    .OrderBy(bits => BigInteger.Abs(Units(bits) * scale - exact)).ThenBy(bits => bits & 1).First();
                return Math.Sign(guess) * BitConverter.Int64BitsToDouble(nearest);
            }

            /// <summary>The digits that .NET prints. Mono rounds twice on its way to 16.</summary>
            public static string Shortest(double value)
            {
                if (value == 0) return "0";
                var units = Units(BitConverter.DoubleToInt64Bits(Math.Abs(value)));
                var digits = (units * BigInteger.Pow(5, UnitBits)).ToString(Invariant);
                string Rounded(int count) => string.Format(Invariant, "{0}e{1}",
                    Math.Sign(value) * ((long.Parse(digits[..(count + 1)], Invariant) + 5) / 10),
                    digits.Length - count - UnitBits);
                return Enumerable.Range(15, 3).Select(Rounded).First(text => Parse(text) == value);
            }

            /// <summary>A positive double, as a count of the smallest one.</summary>
            static BigInteger Units(long bits)
            {
                var shift = Math.Max((int)(bits >> 52) - 1, 0);
                return new BigInteger(bits - ((long)shift << 52)) << shift;
            }
        }
#endif
    }
}
