// The engine-harness protocol loop, in one file. Implement Kit.Engine and pass one to Kit.serve.
package harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.Socket;
import java.nio.Buffer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.Spliterator;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.BaseStream;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.core.Base64Variant;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.io.NumberOutput;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonFactoryBuilder;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.core.util.JsonGeneratorDelegate;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JacksonSerializable;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.TypeSerializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.ser.BeanPropertyWriter;
import tools.jackson.databind.ser.ValueSerializerModifier;
import tools.jackson.databind.ser.bean.BeanSerializerBase;
import tools.jackson.databind.ser.jackson.JsonValueSerializer;
import tools.jackson.databind.ser.jdk.JDKKeySerializers;
import tools.jackson.databind.ser.std.DelegatingSerializer;
import tools.jackson.databind.ser.std.ToEmptyObjectSerializer;
import tools.jackson.databind.type.CollectionType;
import tools.jackson.databind.type.LogicalType;
import tools.jackson.databind.type.MapType;
import tools.jackson.databind.util.RawValue;

/** Serves an engine to the harness, takes its notes, and records its play. It needs Jackson 3. */
public final class Kit {
  /** Where source files are looked for, below the folder that the engine runs in. */
  private static final List<String> SOURCE_ROOTS =
      List.of("src/main/java/", "src/main/kotlin/", "src/");

  private Kit() {}

  /** A deterministic engine. Throw a {@link Refusal} to say no; anything else is a fault. */
  public interface Engine {
    default String name() {
      return "unnamed";
    }

    default String version() {
      return "0.0.0";
    }

    /** The version of the suite that this engine claims to match. */
    default Optional<String> implemented() {
      return Optional.empty();
    }

    /** What scenarios may list in "requires". With no list at all, it claims everything. */
    default Optional<List<String>> features() {
      return Optional.empty();
    }

    /** Replaces the whole game, undrained output included. */
    void newGame(JsonNode options);

    /** Applies one of the game's own commands. */
    void command(String op, JsonNode args);

    /** Advances one step. The input is a missing node, never null, if the scenario gives none. */
    void tick(double dt, JsonNode input);

    /** Changes nothing, except that it drains the streams. */
    Checkpoint checkpoint();

    /** Optional: replaces the whole game with a save. The name is a fixture's, or else empty. */
    default void load(byte[] data, String name, JsonNode options) {
      throw new Declined();
    }

    /** Optional: gives what {@link #load} accepts. */
    default byte[] save() {
      throw new Declined();
    }

    /** Optional: draws the game, for people to look at. */
    default Screenshot screenshot() {
      throw new Declined();
    }
  }

  /** The views to compare: a map or an object, with a member for each channel. */
  public record Checkpoint(Object views, List<String> caveats) {
    public Checkpoint(Object views) {
      this(views, List.of());
    }
  }

  /** A picture, with a media type such as "image/png". */
  public record Screenshot(String mediaType, byte[] data) {}

  /** Thrown by newGame, load, command or tick when the game's rules say no. */
  public static final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Refusal(String reason) {
      super(Objects.requireNonNull(reason, "a refusal needs a reason"));
    }
  }

  private static final class Declined extends UnsupportedOperationException {
    private static final long serialVersionUID = 1;
  }

  /** A mapper for arguments and saves. It goes by fields, private ones too, and not by getters. */
  public static JsonMapper json() {
    return Json.PLAIN;
  }

  /** Records a value from inside a step, for `harness explain`, if the harness has asked. */
  public static void note(String name, Object value) {
    var kept = Notes.kept;
    if (kept != null) {
      kept.keep(name, value);
    }
  }

  /**
   * Answers requests on stdin until it closes. From here on, System.out is stderr. With
   * HARNESS_CONNECT set it answers on that socket, and leaves stdin and stdout alone. Java cannot
   * unset that variable, so remove it from the environment of any process that you start.
   */
  public static void serve(Engine engine) {
    var address = System.getenv().getOrDefault("HARNESS_CONNECT", "");
    if (!address.isEmpty()) {
      serveSocket(engine, address, System.getenv().getOrDefault("HARNESS_TOKEN", ""));
      return;
    }
    System.out.flush();
    System.setOut(System.err);
    try {
      // Native code, or a logger that kept the old System.out, may have left a line open.
      answerAll(engine, System.in, new FileOutputStream(FileDescriptor.out), "\n");
    } catch (IOException fault) {
      throw new UncheckedIOException(fault);
    }
  }

  private static void serveSocket(Engine engine, String address, String token) {
    try (var socket = connectOrExit(address)) {
      socket.setTcpNoDelay(true);
      socket.getOutputStream().write((token + "\n").getBytes(UTF_8));
      answerAll(engine, socket.getInputStream(), socket.getOutputStream(), "");
    } catch (IOException expected) {
      // A reset is one way for a socket to close.
    }
  }

  private static Socket connectOrExit(String address) {
    try {
      var parts = Pattern.compile("\\[?(.+?)]?:([0-9]{1,5})").matcher(address);
      if (!parts.matches()) {
        throw new IllegalArgumentException("it is not host:port");
      }
      return new Socket(parts.group(1), Integer.parseInt(parts.group(2)));
    } catch (IOException | IllegalArgumentException fault) {
      System.err.printf(
          "cannot connect to the harness at %s (HARNESS_CONNECT): %s%n", address, describe(fault));
      System.exit(1);
      throw new AssertionError(fault);
    }
  }

  private static void answerAll(
      Engine engine, InputStream requests, OutputStream wire, String beforeReply)
      throws IOException {
    var lines = new BufferedReader(new InputStreamReader(requests, UTF_8));
    for (var line = lines.readLine(); line != null; line = lines.readLine()) {
      if (line.startsWith("{")) {
        wire.write((beforeReply + answer(engine, line) + "\n").getBytes(UTF_8));
      }
    }
  }

  private static String answer(Engine engine, String line) {
    JsonNode request = MissingNode.getInstance();
    try {
      request = Json.PLAIN.readTree(line);
      var result = dispatch(engine, request.path("method").asString(), request.path("params"));
      return reply(request, "result", result);
    } catch (Declined declined) {
      return failure(request, -32601, "Method not found: " + request.path("method").asString());
    } catch (Throwable fault) { // Errors too: a failed assert, a stack overflow, Kotlin's TODO().
      fault.printStackTrace();
      return failure(request, request.isMissingNode() ? -32700 : -32603, describe(fault));
    }
  }

  private static String failure(JsonNode request, int code, String message) {
    return reply(request, "error", members("code", code, "message", message));
  }

  private static String reply(JsonNode request, String member, Object value) {
    var id = Json.exact(request.get("id"));
    return "{\"jsonrpc\":\"2.0\",\"id\":" + id + ",\"" + member + "\":" + Json.exact(value) + "}";
  }

  private static String describe(Throwable fault) {
    var message = fault.getMessage();
    return fault.getClass().getSimpleName() + (message == null ? "" : ": " + message);
  }

  private static Object dispatch(Engine engine, String method, JsonNode params) {
    return switch (method) {
      case "initialize" -> {
        var about = members("protocol", 1, "pipelining", true);
        about.putAll(members("name", engine.name(), "version", engine.version()));
        engine.implemented().ifPresent(version -> about.put("implements", version));
        engine.features().ifPresent(features -> about.put("features", features));
        yield about;
      }
      case "newGame" -> outcome(() -> engine.newGame(params.required("options")));
      case "load" -> {
        var data = Base64.getDecoder().decode(params.required("data").stringValue());
        var name = params.required("name").stringValue();
        yield outcome(() -> engine.load(data, name, params.required("options")));
      }
      case "command" ->
          outcome(
              () -> engine.command(params.required("op").stringValue(), params.required("args")));
      case "tick" -> outcome(() -> runSteps(engine, params));
      case "checkpoint" -> asResult(engine.checkpoint());
      case "save" -> members("data", base64(engine.save()));
      case "screenshot" -> {
        var picture = engine.screenshot();
        yield members("mediaType", picture.mediaType(), "data", base64(picture.data()));
      }
      case "notes" -> Notes.turn(params.required("on").booleanValue());
      default -> throw new Declined();
    };
  }

  private static void runSteps(Engine engine, JsonNode params) {
    var dt = params.required("dt").doubleValue();
    var input = params.path("input");
    for (var steps = params.required("times").longValue(); steps > 0; steps--) {
      engine.tick(dt, input);
    }
  }

  private static Object outcome(Runnable action) {
    try {
      action.run();
      return members("ok", true);
    } catch (Refusal refusal) {
      return asResult(refusal);
    }
  }

  private static Object asResult(Refusal refusal) {
    return members("ok", false, "reason", refusal.getMessage());
  }

  private static Object asResult(Checkpoint taken) {
    var hasCaveats = taken.caveats() != null && !taken.caveats().isEmpty();
    return members("views", taken.views(), "caveats", hasCaveats ? taken.caveats() : null);
  }

  private static String base64(byte[] data) {
    return Base64.getEncoder().encodeToString(data);
  }

  /** An object of the protocol, from names and values by turns. A null value is left out. */
  private static Map<String, Object> members(Object... namesAndValues) {
    var members = new LinkedHashMap<String, Object>();
    for (var index = 0; index < namesAndValues.length; index += 2) {
      if (namesAndValues[index + 1] != null) {
        members.put((String) namesAndValues[index], namesAndValues[index + 1]);
      }
    }
    return members;
  }

  /** A class file names only its package and its source file, so the rest is looked for. */
  static String sourcePath(String className, String fileName) {
    var packaged =
        className.substring(0, className.lastIndexOf('.') + 1).replace('.', '/') + fileName;
    // Kotlin's folders need not follow its packages.
    return Stream.of(packaged, fileName)
        .flatMap(name -> SOURCE_ROOTS.stream().map(root -> root + name))
        .filter(path -> new File(path).isFile())
        .findFirst()
        .orElse(packaged);
  }

  private static boolean isOfJdk(Class<?> type) {
    var loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }

  /**
   * Makes an engine of the public static methods of these classes. A command's op names one in any
   * case style, and its "args" lists the arguments. Each call is an item of the view "events".
   * Anything thrown, or a bad argument, is the refusal "threw".
   */
  public static Engine functions(Class<?>... classes) {
    return new Functions(classes);
  }

  private static final class Functions implements Engine {
    /** Jackson would otherwise make 1 of "1" or of 1.5, and "1" of 1. */
    private static final JsonMapper STRICT =
        Json.PLAIN
            .rebuild()
            .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .withCoercionConfig(
                LogicalType.Textual,
                text ->
                    text.setCoercion(CoercionInputShape.Integer, CoercionAction.Fail)
                        .setCoercion(CoercionInputShape.Float, CoercionAction.Fail)
                        .setCoercion(CoercionInputShape.Boolean, CoercionAction.Fail))
            .build();

    private record Call(Method method, Object[] values) {}

    private final Map<String, List<Method>> methods;
    private final List<JsonNode> events = new ArrayList<>();

    Functions(Class<?>[] classes) {
      methods =
          Stream.of(classes)
              .flatMap(type -> Stream.of(type.getMethods()))
              .filter(method -> Modifier.isStatic(method.getModifiers()))
              .filter(method -> !method.getName().equals("main"))
              .distinct()
              .collect(Collectors.groupingBy(method -> plain(method.getName())));
    }

    @Override
    public String name() {
      return "functions-java";
    }

    @Override
    public void newGame(JsonNode options) {
      events.clear();
    }

    @Override
    public void tick(double dt, JsonNode input) {}

    @Override
    public Checkpoint checkpoint() {
      var drained = List.copyOf(events);
      events.clear();
      return new Checkpoint(Map.of("events", drained));
    }

    @Override
    public void command(String op, JsonNode params) {
      var named = find(op);
      var args = params.path("args");
      if (!args.isArray() && !args.isMissingNode() && !args.isNull()) {
        throw new IllegalArgumentException("args must be a list");
      }
      var event = members("op", op);
      choose(op, named, args)
          .ifPresentOrElse(call -> invoke(call, event), () -> event.put("threw", true));
      // A copy, as the function may go on to change what it gave.
      events.add(Json.PLAIN.readTree(Json.exact(event)));
      if (event.containsKey("threw")) {
        throw new Refusal("threw");
      }
    }

    private static String plain(String name) {
      return name.replace("_", "").replace("-", "").toLowerCase(Locale.ROOT);
    }

    private List<Method> find(String op) {
      var alike = methods.get(plain(op));
      if (alike == null) {
        throw new IllegalArgumentException("unknown op: " + op);
      }
      var exact = alike.stream().filter(method -> method.getName().equals(op)).toList();
      return exact.isEmpty() ? alike : exact;
    }

    /** The one overload that takes these arguments, if any does. */
    private static Optional<Call> choose(String op, List<Method> named, JsonNode args) {
      var fitting = new ArrayList<Call>();
      var faults = new ArrayList<RuntimeException>();
      for (var method : named) {
        try {
          fitting.add(new Call(method, read(method, args)));
        } catch (JacksonException | IllegalArgumentException fault) {
          faults.add(fault);
        }
      }
      if (fitting.size() > 1) {
        throw new IllegalArgumentException(
            op + " names several functions that take these arguments; wrap one");
      }
      if (fitting.isEmpty()) {
        for (var fault : faults) {
          // A type that cannot be read at all is no fault of the arguments.
          if (fault instanceof InvalidDefinitionException) {
            throw fault;
          }
          System.err.println(op + ": " + fault.getMessage());
        }
      }
      return fitting.stream().findFirst();
    }

    private static Object[] read(Method method, JsonNode args) {
      var types = method.getGenericParameterTypes();
      if (args.size() != types.length) {
        throw new IllegalArgumentException(
            "expected " + types.length + " arguments, but got " + args.size());
      }
      var values = new Object[types.length];
      for (var index = 0; index < types.length; index++) {
        if (types[index] == byte[].class && args.get(index).isString()) {
          throw new IllegalArgumentException("expected a list of bytes, but got a string");
        }
        values[index] = STRICT.treeToValue(args.get(index), STRICT.constructType(types[index]));
      }
      return values;
    }

    private static void invoke(Call call, Map<String, Object> event) {
      var args = members("args", call.values());
      var before = Json.exact(args);
      try {
        call.method().trySetAccessible();
        event.put("result", call.method().invoke(null, call.values()));
      } catch (InvocationTargetException thrown) {
        thrown.getCause().printStackTrace();
        event.put("threw", true);
      } catch (IllegalAccessException fault) {
        throw new IllegalStateException(fault);
      }
      if (!Json.exact(args).equals(before)) {
        event.putAll(args);
      }
    }
  }

  /**
   * Wraps an engine, for a game to call in its place, and writes each call to a play log. It looks
   * at the views after a start and then every so many steps, just before the game's next call; 0 is
   * never. What that drains from a stream is handed to the game at its own next checkpoint. An
   * earlier log is set aside. If the log cannot be written, it says so on stderr and the game goes
   * on.
   */
  public static final class Recorder implements Engine, AutoCloseable {
    private final Engine engine;
    private final PlayLog log;
    private final int every;
    private final Map<Object, Boolean> isStream = new HashMap<>();
    private final Map<Object, Items> held = new LinkedHashMap<>();
    private long stepsSinceViews;
    private boolean isLookDue;

    /** Writes the views every 60 steps. */
    public Recorder(Engine engine, Path path) {
      this(engine, path, 60);
    }

    public Recorder(Engine engine, Path path, int every) {
      this.engine = engine;
      this.log = new PlayLog(path);
      this.every = every;
    }

    @Override
    public String name() {
      return engine.name();
    }

    @Override
    public String version() {
      return engine.version();
    }

    @Override
    public Optional<String> implemented() {
      return engine.implemented();
    }

    @Override
    public Optional<List<String>> features() {
      return engine.features();
    }

    @Override
    public void newGame(JsonNode options) {
      var given = orEmpty(options);
      call("newGame", members("options", given), () -> engine.newGame(given));
      started();
    }

    @Override
    public void load(byte[] data, String name, JsonNode options) {
      var given = orEmpty(options);
      var params = members("data", base64(data), "name", name, "options", given);
      call("load", params, () -> engine.load(data, name, given));
      started();
    }

    @Override
    public void command(String op, JsonNode args) {
      var given = orEmpty(args);
      call("command", members("op", op, "args", given), () -> engine.command(op, given));
    }

    /** Advances one step that has no input. */
    public void tick(double dt) {
      tick(dt, MissingNode.getInstance());
    }

    @Override
    public void tick(double dt, JsonNode input) {
      var given = Objects.requireNonNullElse(input, MissingNode.getInstance());
      var params = members("dt", dt, "times", 1, "input", given.isMissingNode() ? null : given);
      call("tick", params, () -> engine.tick(dt, given));
      isLookDue |= ++stepsSinceViews >= every;
    }

    @Override
    public Checkpoint checkpoint() {
      var taken = loggedCheckpoint();
      if (held.isEmpty()) {
        return taken;
      }
      var channels = Channels.of(taken.views());
      held.forEach(
          (channel, items) ->
              channels.put(channel, items.then(Items.of(channels.get(channel))).asView()));
      held.clear();
      return new Checkpoint(Channels.like(taken.views(), channels), taken.caveats());
    }

    @Override
    public byte[] save() {
      return engine.save();
    }

    @Override
    public Screenshot screenshot() {
      return engine.screenshot();
    }

    /** Writes the last views, and closes the log. Later calls only reach the engine. */
    @Override
    public void close() {
      isLookDue |= stepsSinceViews > 0;
      lookIfDue();
      log.close(null);
    }

    private static JsonNode orEmpty(JsonNode members) {
      return members == null || members.isMissingNode() ? json().createObjectNode() : members;
    }

    private void call(String method, Object params, Runnable action) {
      lookIfDue();
      log.begin(method, params);
      try {
        action.run();
      } catch (Throwable fault) {
        log.end(fault instanceof Refusal refusal ? asResult(refusal) : null);
        throw fault;
      }
      log.end(method.equals("tick") ? null : members("ok", true));
    }

    private void started() {
      held.clear();
      isLookDue = true;
    }

    private Checkpoint loggedCheckpoint() {
      stepsSinceViews = 0;
      isLookDue = false;
      log.begin("checkpoint", members());
      Checkpoint taken = null;
      try {
        taken = engine.checkpoint();
        return taken;
      } finally {
        log.end(taken == null ? null : asResult(taken));
      }
    }

    /** A fault in the recorder's own look stops the recording, and is not the game's. */
    private void lookIfDue() {
      if (isLookDue && every > 0) {
        log.attempt(this::look);
      }
    }

    private void look() {
      var unknown = new LinkedHashMap<Object, Items>();
      for (var view : Channels.of(loggedCheckpoint().views()).entrySet()) {
        var channel = view.getKey();
        var items = isStream.getOrDefault(channel, true) ? Items.of(view.getValue()) : null;
        if (items != null) {
          (isStream.containsKey(channel) ? held : unknown).merge(channel, items, Items::then);
        }
      }
      if (!unknown.isEmpty()) {
        var again = Channels.of(engine.checkpoint().views());
        unknown
            .keySet()
            .forEach(channel -> isStream.put(channel, Items.of(again.get(channel)) == null));
        unknown.keySet().removeIf(channel -> !isStream.get(channel));
        held.putAll(unknown);
      }
    }
  }

  /** Gives nothing where a game's own type cannot be built. */
  private static Optional<Object> ifPossible(Callable<Object> build) {
    try {
      return Optional.ofNullable(build.call());
    } catch (Exception fault) {
      return Optional.empty();
    }
  }

  private static Object construct(Constructor<?> constructor, Object... arguments)
      throws ReflectiveOperationException {
    constructor.trySetAccessible();
    return constructor.newInstance(arguments);
  }

  /**
   * Takes a checkpoint's views apart by channel, and puts them together again in their own type.
   */
  private static final class Channels {
    static Map<Object, Object> of(Object views) {
      var channels = new LinkedHashMap<Object, Object>();
      if (views instanceof Map<?, ?> entries) {
        channels.putAll(entries);
      } else if (views instanceof JsonNode node) {
        node.properties().forEach(member -> channels.put(member.getKey(), member.getValue()));
      } else if (views != null) {
        for (var field : fieldsOf(views).filter(Losses::holdsState).toList()) {
          channels.put(field.getName(), ifPossible(() -> field.get(views)).orElse(null));
        }
      }
      return channels;
    }

    static Object like(Object views, Map<Object, Object> channels) {
      return ifPossible(() -> rebuilt(views, channels)).orElse(channels);
    }

    @SuppressWarnings("unchecked")
    private static Object rebuilt(Object views, Map<Object, Object> channels)
        throws ReflectiveOperationException {
      var type = views.getClass();
      if (views instanceof Map) {
        var copy = (Map<Object, Object>) construct(type.getDeclaredConstructor());
        copy.putAll(channels);
        return copy;
      }
      if (views instanceof ObjectNode node) {
        var copy = node.objectNode();
        channels.forEach((name, view) -> copy.set((String) name, (JsonNode) view));
        return copy;
      }
      var values = new LinkedHashMap<Field, Object>();
      for (var field : fieldsOf(views).toList()) {
        values.put(
            field, Losses.holdsState(field) ? channels.get(field.getName()) : field.get(views));
      }
      if (type.isRecord()) {
        var parts = type.getRecordComponents();
        var types = Stream.of(parts).map(RecordComponent::getType).toArray(Class<?>[]::new);
        var arguments = new ArrayList<>();
        for (var part : parts) {
          arguments.add(values.get(type.getDeclaredField(part.getName())));
        }
        return construct(type.getDeclaredConstructor(types), arguments.toArray());
      }
      var copy = blank(type);
      for (var value : values.entrySet()) {
        value.getKey().set(copy, value.getValue());
      }
      return copy;
    }

    /** Runs none of the class's constructors, as Java's own deserialization does not. */
    private static Object blank(Class<?> type) throws ReflectiveOperationException {
      var factories = Class.forName("sun.reflect.ReflectionFactory");
      var factory = factories.getMethod("getReflectionFactory").invoke(null);
      var maker =
          factories.getMethod("newConstructorForSerialization", Class.class, Constructor.class);
      return construct((Constructor<?>) maker.invoke(factory, type, Object.class.getConstructor()));
    }

    private static Stream<Field> fieldsOf(Object views) {
      return Losses.ownFields(views.getClass()).filter(Field::trySetAccessible);
    }
  }

  /**
   * A copy of the items of a view that is written as a list or a string, as an engine may reuse it.
   */
  private record Items(Class<?> viewType, List<Object> list, boolean isText) {
    /** So that an object's JSON is not made again at every look, only to see that it is no list. */
    private static final Set<Class<?>> WRITTEN_AS_OBJECTS = ConcurrentHashMap.newKeySet();

    /** Null if it has none. */
    static Items of(Object view) {
      if (view == null || view instanceof Map || view instanceof ObjectNode) {
        return null;
      }
      var type = view.getClass();
      var list = new ArrayList<>();
      var plain = isPlain(type) ? view : ifPossible(() -> written(view)).orElse(null);
      if (plain instanceof CharSequence text) {
        if (!text.isEmpty()) {
          list.add(text.toString());
        }
      } else if (plain instanceof Iterable<?> items) {
        items.forEach(list::add);
      } else if (type.isArray()) {
        IntStream.range(0, Array.getLength(view))
            .forEach(index -> list.add(Array.get(view, index)));
      }
      return list.isEmpty() ? null : new Items(type, list, plain instanceof CharSequence);
    }

    private static boolean isPlain(Class<?> type) {
      return type.isArray()
          || Stream.of(CharSequence.class, Collection.class, ArrayNode.class)
              .anyMatch(kind -> kind.isAssignableFrom(type));
    }

    private static Object written(Object view) {
      if (WRITTEN_AS_OBJECTS.contains(view.getClass())) {
        return null;
      }
      var node = json().readTree(Json.exact(view));
      if (node.isObject() && !isOfJdk(view.getClass())) {
        WRITTEN_AS_OBJECTS.add(view.getClass());
      }
      return node.isArray() ? node : node.stringValue(null);
    }

    Items then(Items later) {
      if (later == null) {
        return this;
      }
      list.addAll(later.list);
      return new Items(later.viewType, list, later.isText);
    }

    /** In the type that the engine gave, or else as a string, a set or a list. */
    Object asView() {
      Object plain =
          isText
              ? list.stream().map(String::valueOf).collect(Collectors.joining())
              : Set.class.isAssignableFrom(viewType) && Set.copyOf(list).size() == list.size()
                  ? new LinkedHashSet<>(list)
                  : list;
      return viewType.isInstance(plain) ? plain : ifPossible(() -> rebuilt(plain)).orElse(plain);
    }

    @SuppressWarnings("unchecked")
    private Object rebuilt(Object plain) throws ReflectiveOperationException {
      if (viewType.isArray()) {
        var array = Array.newInstance(viewType.getComponentType(), list.size());
        IntStream.range(0, list.size()).forEach(index -> Array.set(array, index, list.get(index)));
        return array;
      }
      if (!Collection.class.isAssignableFrom(viewType)) {
        return json().convertValue(plain, viewType);
      }
      var items = (Collection<Object>) construct(viewType.getDeclaredConstructor());
      items.addAll(list);
      return new ArrayList<>(items).equals(list) ? items : null;
    }
  }

  /**
   * A file of calls, which never throws: its first failure closes it. Nothing waits in a buffer, so
   * a call that kills the process is its last, unclosed line.
   */
  private static final class PlayLog {
    private final Path path;
    private OutputStream file = OutputStream.nullOutputStream();
    private boolean isClosed;

    private interface Action {
      void run() throws IOException;
    }

    PlayLog(Path path) {
      this.path = path;
      attempt(this::setAside);
      attempt(() -> file = new FileOutputStream(path.toFile()));
    }

    /**
     * Renames an earlier play.jsonl to the first free one of play.1.jsonl, play.2.jsonl and so on.
     */
    private void setAside() throws IOException {
      if (!Files.isRegularFile(path) || Files.size(path) == 0) {
        return;
      }
      var name = path.getFileName().toString();
      var dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
      for (var number = 1; ; number++) {
        var aside =
            path.resolveSibling(name.substring(0, dot) + "." + number + name.substring(dot));
        if (!Files.exists(aside, LinkOption.NOFOLLOW_LINKS)) {
          Files.move(path, aside);
          return;
        }
      }
    }

    void begin(String method, Object params) {
      attempt(() -> write("{\"method\":\"" + method + "\",\"params\":" + Json.asGiven(params)));
    }

    void end(Object result) {
      attempt(
          () -> {
            var member = "";
            try {
              member = result == null ? "" : ",\"result\":" + Json.exact(result);
            } finally { // The line is whole even if its result cannot be written.
              write(member + "}\n");
            }
          });
    }

    void attempt(Action action) {
      try {
        if (!isClosed) {
          action.run();
        }
      } catch (Throwable fault) {
        close(fault);
      }
    }

    void close(Throwable why) {
      if (isClosed) {
        return;
      }
      isClosed = true;
      try {
        file.close();
      } catch (IOException fault) {
        why = Objects.requireNonNullElse(why, fault);
      }
      if (why != null) {
        System.err.println("stopped recording to " + path + ": " + describe(why));
      }
    }

    private void write(String text) throws IOException {
      file.write(text.getBytes(UTF_8));
    }
  }

  private static final class Notes {
    private static final int MAX_NOTES = 100_000;
    private static final int MAX_FRAMES = 4;
    private static final StackWalker STACK =
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    private static final Map<Class<?>, String> SOURCES = new ConcurrentHashMap<>();

    /** Null while notes are off. */
    static volatile Notes kept;

    private final List<Object> notes = new ArrayList<>();
    private long dropped;

    static Object turn(boolean on) {
      var taken = Objects.requireNonNullElseGet(kept, Notes::new);
      kept = on ? new Notes() : null;
      return on ? null : taken.asResult();
    }

    synchronized void keep(String name, Object value) {
      if (notes.size() >= MAX_NOTES) {
        dropped++;
        return;
      }
      var at = STACK.walk(Notes::places);
      notes.add(members("name", String.valueOf(name), "value", snapshot(value), "at", at));
    }

    private synchronized Object asResult() {
      return members("notes", List.copyOf(notes), "dropped", dropped > 0 ? dropped : null);
    }

    private static Object snapshot(Object value) {
      try {
        return new RawValue(Json.exact(value));
      } catch (RuntimeException | StackOverflowError fault) {
        return "unwritable: " + describe(fault);
      }
    }

    private static List<String> places(Stream<StackFrame> frames) {
      return frames
          .filter(frame -> !isOfJdk(frame.getDeclaringClass()))
          .dropWhile(Notes::isOfKit)
          .takeWhile(frame -> !isOfKit(frame))
          .filter(frame -> frame.getFileName() != null && frame.getLineNumber() > 0)
          .limit(MAX_FRAMES)
          .map(frame -> source(frame) + ":" + frame.getLineNumber())
          .toList();
    }

    private static boolean isOfKit(StackFrame frame) {
      return frame.getDeclaringClass().getNestHost() == Kit.class;
    }

    private static String source(StackFrame frame) {
      return SOURCES.computeIfAbsent(
          frame.getDeclaringClass(), type -> sourcePath(type.getName(), frame.getFileName()));
    }
  }

  /** A class of its own, so that a game that only takes notes never starts Jackson. */
  private static final class Json {
    /** The protocol's 500 levels, and the message around them. */
    private static final int MAX_DEPTH = 512;

    private static final int MAX_SHOWN_DEPTH = 12;

    static final JsonMapper PLAIN = mapper(factory()).build();

    private static final JsonMapper EXACT = checking(ExactNumbers::new);

    /** A class of its own, so that only a recorder pays to start it. */
    private static final class Params {
      static final JsonMapper AS_GIVEN = checking(GivenNumbers::new);
    }

    private static JsonMapper checking(Function<JsonGenerator, JsonGenerator> numbers) {
      return mapper(factory().addDecorator((factory, generator) -> numbers.apply(generator)))
          .addModule(new SimpleModule().setSerializerModifier(new LossChecks()))
          .enable(StreamWriteFeature.STRICT_DUPLICATE_DETECTION)
          .build();
    }

    private static JsonFactoryBuilder factory() {
      return JsonFactory.builder()
          // UTF-8 has no form for a lone surrogate, and an escape has.
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MAX_DEPTH)
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build());
    }

    private static JsonMapper.Builder mapper(JsonFactoryBuilder factory) {
      return JsonMapper.builder(factory.build())
          .changeDefaultVisibility(
              visible ->
                  visible
                      .withFieldVisibility(Visibility.ANY)
                      .withGetterVisibility(Visibility.NONE)
                      .withIsGetterVisibility(Visibility.NONE)
                      .withSetterVisibility(Visibility.NONE))
          .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
          .disable(MapperFeature.FIX_FIELD_NAME_UPPER_CASE_PREFIX)
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .disable(EnumFeature.WRITE_ENUMS_USING_TO_STRING, EnumFeature.READ_ENUMS_USING_TO_STRING);
    }

    /** Writes a value whole, or says what would be lost and where. */
    static String exact(Object value) {
      return write(EXACT, value);
    }

    /** The same, for what the engine is given, in which no number becomes a string. */
    static String asGiven(Object params) {
      return write(Params.AS_GIVEN, params);
    }

    private static String write(JsonMapper mapper, Object value) {
      try {
        return mapper.writeValueAsString(value);
      } catch (JacksonException fault) {
        var path =
            fault.getPath().stream()
                .map(step -> Objects.toString(step.getPropertyName(), "" + step.getIndex()))
                .toList();
        var why = fault.getOriginalMessage();
        if (fault instanceof StreamConstraintsException) {
          path = firstRound(pathOfFault(mapper, value));
          why = "this is a cycle, or nests too deeply; mark the way back transient";
        } else if (why.startsWith("Direct self-reference")) {
          why = "this is a cycle; mark the way back transient";
        } else if (why.startsWith(Losses.OF_KEY)) {
          path = path.subList(0, path.size() - 1); // The key itself is no place.
        } else if (why.startsWith("Duplicate")) {
          path = pathOfFault(mapper, value);
          path = path.subList(0, Math.max(0, path.size() - 1));
          why += "; give the keys one type, or rename one";
        }
        throw new IllegalArgumentException(
            path.isEmpty() ? why : "/" + String.join("/", path) + ": " + why);
      }
    }

    /**
     * Jackson keeps only the end of a long path, so write the value again, and see where it stops.
     */
    private static List<String> pathOfFault(JsonMapper mapper, Object value) {
      var out = mapper.createGenerator(Writer.nullWriter());
      ifPossible(() -> out.writePOJO(value));
      var path = new ArrayList<String>();
      for (var level = out.streamWriteContext(); !level.inRoot(); level = level.getParent()) {
        if (level.hasPathSegment()) {
          path.add(0, level.inArray() ? "" + level.getCurrentIndex() : level.currentName());
        }
      }
      return path;
    }

    /** A cycle's path goes round and round. */
    private static List<String> firstRound(List<String> path) {
      for (var end = 1; end < path.size() / 2; end++) {
        var rest = path.subList(end, path.size());
        for (var start = 0; start < end; start++) {
          if (rest.equals(path.subList(start, start + rest.size()))) {
            return path.subList(0, end);
          }
        }
      }
      return path.subList(0, Math.min(path.size(), MAX_SHOWN_DEPTH));
    }
  }

  /** Writes NaN and the infinities as bare tokens. */
  private static final class GivenNumbers extends JsonGeneratorDelegate {
    GivenNumbers(JsonGenerator generator) {
      super(generator, false);
    }

    @Override
    public JsonGenerator writeNumber(float value) {
      return writeNumber((double) value);
    }

    @Override
    public JsonGenerator writeNumber(double value) {
      return Double.isFinite(value)
          ? super.writeNumber(value)
          : writeRawValue(Double.toString(value));
    }
  }

  /** The harness reads a number as a double, so one that no double stands for goes as a string. */
  private static final class ExactNumbers extends JsonGeneratorDelegate {
    private static final long MAX_EXACT = 1L << 53;

    ExactNumbers(JsonGenerator generator) {
      super(generator, false);
    }

    @Override
    public JsonGenerator writeNumber(float value) {
      return writeNumber((double) value);
    }

    @Override
    public JsonGenerator writeNumber(long value) {
      var isExact = -MAX_EXACT <= value && value <= MAX_EXACT;
      return isExact ? super.writeNumber(value) : writeString(Long.toString(value));
    }

    @Override
    public JsonGenerator writeNumber(BigInteger value) {
      if (value == null) {
        return writeNull();
      }
      var isLong = value.bitLength() < Long.SIZE;
      return isLong ? writeNumber(value.longValue()) : writeString(value.toString());
    }

    @Override
    public JsonGenerator writeNumber(BigDecimal value) {
      if (value == null) {
        return writeNull();
      }
      var nearest = value.doubleValue();
      // Before Java 19, Double.toString may give more digits than it needs.
      var hasSameDigits =
          Double.isFinite(nearest)
              && new BigDecimal(NumberOutput.toString(nearest, true)).compareTo(value) == 0;
      return hasSameDigits
          ? writeNumber(nearest)
          : writeString(value.stripTrailingZeros().toPlainString());
    }

    @Override
    public JsonGenerator writeNumber(String digits) {
      return digits == null ? writeNull() : writeNumber(new BigDecimal(digits));
    }

    @Override
    public JsonGenerator writeArray(long[] values, int offset, int length) {
      writeStartArray(values, length);
      Arrays.stream(values, offset, offset + length).forEach(this::writeNumber);
      return writeEndArray();
    }

    @Override
    public JsonGenerator writeBinary(Base64Variant variant, byte[] bytes, int offset, int length) {
      writeStartArray(bytes, length);
      for (var index = offset; index < offset + length; index++) {
        writeNumber(bytes[index]);
      }
      return writeEndArray();
    }
  }

  /** Puts a check before each of Jackson's serializers that could drop or shuffle something. */
  private static final class LossChecks extends ValueSerializerModifier {
    private static final long serialVersionUID = 1;

    @Override
    public List<BeanPropertyWriter> changeProperties(
        SerializationConfig config, BeanDescription.Supplier bean, List<BeanPropertyWriter> all) {
      // Jackson would fail to open these fields before the check could say what to do.
      return Losses.closedClass(bean.getBeanClass()).isPresent() ? new ArrayList<>() : all;
    }

    @Override
    public ValueSerializer<?> modifySerializer(
        SerializationConfig config, BeanDescription.Supplier bean, ValueSerializer<?> stock) {
      var type = bean.getBeanClass();
      var choseItsForm =
          stock instanceof JsonValueSerializer
              || Enum.class.isAssignableFrom(type)
              || JacksonSerializable.class.isAssignableFrom(type);
      if (choseItsForm) {
        return stock;
      }
      if (type == Optional.class) {
        return new Checked(stock, Losses::ofOptional);
      }
      var goesByFields =
          stock instanceof BeanSerializerBase || stock instanceof ToEmptyObjectSerializer;
      var loss =
          Losses.ofKind(type).or(() -> goesByFields ? Losses.ofObject(type) : Losses.ofValue(type));
      return loss.isPresent() ? new Checked(stock, value -> loss) : stock;
    }

    @Override
    public ValueSerializer<?> modifyCollectionSerializer(
        SerializationConfig config,
        CollectionType type,
        BeanDescription.Supplier bean,
        ValueSerializer<?> stock) {
      return stock instanceof JsonValueSerializer ? stock : new Checked(stock, Losses::ofItems);
    }

    @Override
    public ValueSerializer<?> modifyMapSerializer(
        SerializationConfig config,
        MapType type,
        BeanDescription.Supplier bean,
        ValueSerializer<?> stock) {
      return stock instanceof JsonValueSerializer ? stock : new Checked(stock, Losses::ofItems);
    }

    @Override
    public ValueSerializer<?> modifyKeySerializer(
        SerializationConfig config,
        JavaType type,
        BeanDescription.Supplier bean,
        ValueSerializer<?> stock) {
      return stock instanceof JDKKeySerializers.Default ? new Checked(stock, Losses::ofKey) : stock;
    }
  }

  private static final class Checked extends DelegatingSerializer {
    private final Function<Object, Optional<String>> lossOf;

    Checked(ValueSerializer<?> stock, Function<Object, Optional<String>> lossOf) {
      super(stock);
      this.lossOf = lossOf;
    }

    @Override
    protected ValueSerializer<Object> newDelegatingInstance(ValueSerializer<?> stock) {
      return new Checked(stock, lossOf);
    }

    @Override
    public void serialize(Object value, JsonGenerator out, SerializationContext context) {
      check(value, out);
      super.serialize(value, out, context);
    }

    @Override
    public void serializeWithType(
        Object value, JsonGenerator out, SerializationContext context, TypeSerializer types) {
      check(value, out);
      super.serializeWithType(value, out, context, types);
    }

    private void check(Object value, JsonGenerator out) {
      var loss = lossOf.apply(value);
      if (loss.isPresent()) {
        throw DatabindException.from(out, loss.get());
      }
    }
  }

  /** What writing a value would lose, in words that say what to do about it. */
  private static final class Losses {
    static final String OF_KEY = "a key of type ";
    private static final String COPY = "copy what you want into a record, a list or a map";
    private static final Map<Class<?>, Optional<String>> BESIDE_ITEMS = new ConcurrentHashMap<>();

    static Optional<String> ofKind(Class<?> type) {
      if (type.isHidden()) {
        return Optional.of("a lambda has no JSON form; mark its field transient");
      }
      return Stream.of(Iterator.class, BaseStream.class, Buffer.class)
          .filter(kind -> kind.isAssignableFrom(type))
          .findFirst()
          .map(kind -> "this " + nameOf(type) + " gives only what is left to read; " + COPY);
    }

    /** For an object that is written as its fields. */
    static Optional<String> ofObject(Class<?> type) {
      var closed = closedClass(type).map(Losses::nameOf);
      if (closed.isPresent()) {
        return closed.map(name -> "the fields of " + name + " are closed to the kit; " + COPY);
      }
      var names = new HashSet<String>();
      for (var field : ownFields(type).toList()) {
        var isShadowed = !names.add(field.getName());
        if (!holdsState(field)) {
          continue;
        }
        if (isShadowed) {
          return Optional.of(lost(field, type, "a subclass has one of that name; rename either"));
        }
        if (field.isSynthetic()) {
          return Optional.of(lost(field, type, "the compiler made it; " + COPY));
        }
        if (isTransient(field) && !field.isAnnotationPresent(JsonProperty.class)) {
          return Optional.of(lost(field, type, "it is transient, yet its class saves it; " + COPY));
        }
      }
      return Optional.empty();
    }

    /** For an object that is written as the number, date or the like that it extends. */
    static Optional<String> ofValue(Class<?> type) {
      return ownFields(type)
          .filter(Losses::holdsState)
          .findFirst()
          .map(field -> lost(field, type, "it is written as its base type; " + COPY));
    }

    static Optional<String> ofOptional(Object value) {
      return Optional.of(Optional.empty()).equals(value)
          ? Optional.of("this Optional would be written as null, like an empty one; use a record")
          : Optional.empty();
    }

    /** For a collection or a map. A map's order is no matter, as the harness sorts keys. */
    static Optional<String> ofItems(Object value) {
      if (value instanceof Collection<?> items && !hasOrder(items)) {
        var name = nameOf(value.getClass());
        return Optional.of("this " + name + " has no fixed order; copy it into a sorted list");
      }
      return BESIDE_ITEMS.computeIfAbsent(value.getClass(), Losses::besideItems);
    }

    /** Jackson would call toString, which may print a hash code, or leave fields out. */
    static Optional<String> ofKey(Object key) {
      var isPlain =
          key instanceof String
              || (key instanceof Number && isOfJdk(key.getClass()))
              || key instanceof Character
              || key instanceof Boolean
              || key instanceof UUID;
      return isPlain
          ? Optional.empty()
          : Optional.of(OF_KEY + nameOf(key.getClass()) + " has no JSON form; make it a string");
    }

    /** The class of the JDK, if any, whose hidden fields are part of this type. */
    static Optional<Class<?>> closedClass(Class<?> type) {
      return lineage(type)
          .filter(one -> isOfJdk(one) && one != Enum.class)
          .filter(one -> fields(one).anyMatch(field -> !Modifier.isPublic(field.getModifiers())))
          .findFirst();
    }

    private static boolean hasOrder(Collection<?> items) {
      return items instanceof List
          || items instanceof EnumSet
          || items.size() < 2
          || items.spliterator().hasCharacteristics(Spliterator.ORDERED);
    }

    private static Optional<String> besideItems(Class<?> type) {
      var fields = ownFields(type).filter(Losses::holdsState);
      var isFromScratch =
          lineage(type)
              .noneMatch(
                  one ->
                      isOfJdk(one) && holdsItems(one) && !Modifier.isAbstract(one.getModifiers()));
      if (isFromScratch) {
        // Its items show its count, and its storage if it has but one.
        var stores = ownFields(type).filter(field -> holdsItems(field.getType())).toList();
        fields =
            fields.filter(
                field ->
                    !stores.equals(List.of(field))
                        && !field.getName().matches("count|length|size")
                        && !field.getDeclaringClass().getName().startsWith("kotlin."));
      }
      return fields
          .filter(field -> !field.isSynthetic())
          .findFirst()
          .map(field -> lost(field, type, "only items are written; mark it transient, or " + COPY));
    }

    private static boolean holdsItems(Class<?> type) {
      return type.isArray()
          || Iterable.class.isAssignableFrom(type)
          || Map.class.isAssignableFrom(type);
    }

    /** Not so for the link to an outer instance, or for a field that is marked as left out. */
    private static boolean holdsState(Field field) {
      var ignore = field.getAnnotation(JsonIgnore.class);
      if ((ignore != null && ignore.value()) || field.getName().startsWith("this$")) {
        return false;
      }
      return !isTransient(field) || savesItself(field.getDeclaringClass());
    }

    /** Such a class, as many in Guava are, keeps its real contents in transient fields. */
    private static boolean savesItself(Class<?> type) {
      return !Collection.class.isAssignableFrom(type)
          && !Map.class.isAssignableFrom(type)
          && Stream.of(type.getDeclaredMethods())
              .anyMatch(method -> method.getName().matches("write(Object|Replace|External)"));
    }

    private static boolean isTransient(Field field) {
      return Modifier.isTransient(field.getModifiers());
    }

    /** Those outside the JDK, a subclass's first. */
    private static Stream<Field> ownFields(Class<?> type) {
      return lineage(type).filter(one -> !isOfJdk(one)).flatMap(Losses::fields);
    }

    private static Stream<Field> fields(Class<?> type) {
      return Stream.of(type.getDeclaredFields())
          .filter(field -> !Modifier.isStatic(field.getModifiers()));
    }

    private static Stream<Class<?>> lineage(Class<?> type) {
      return Stream.iterate(type, Objects::nonNull, Class::getSuperclass);
    }

    private static String lost(Field field, Class<?> type, String why) {
      return "the field " + field.getName() + " of " + nameOf(type) + " would be lost, as " + why;
    }

    private static String nameOf(Class<?> type) {
      return type.isAnonymousClass() ? type.getName() : type.getSimpleName();
    }
  }
}
