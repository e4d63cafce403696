package barrel;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import harness.Kit;
import harness.Kit.Refusal;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Date;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Scanner;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An awkward engine, which test/kits.test.ts puts in place of the starter's. */
@SuppressWarnings("serial")
final class Barrel implements Kit.Engine {
  private static final long EXACT = 1L << 53;
  private static final BigInteger MAX_UNSIGNED = new BigInteger("18446744073709551615");

  private final List<JsonNode> inputs = new ArrayList<>();
  private byte[] loaded;
  private Object extra;
  private final List<String> events = new ArrayList<>();
  private final List<String> drained = new ArrayList<>();
  private int looks;
  private boolean hangsInCheckpoint;

  public static void main(String[] args) {
    // Its digits are not ASCII.
    Locale.setDefault(Locale.forLanguageTag("ar-EG"));
    System.out.print("banner");
    if (args.length == 0) {
      Kit.serve(new Barrel());
      return;
    }
    var log = Path.of(args[0]);
    try (var recorder =
        args.length == 1
            ? new Kit.Recorder(new Barrel(), log)
            : new Kit.Recorder(new Barrel(), log, Integer.parseInt(args[1]))) {
      if (args.length > 2) {
        playOddly(recorder);
        Chatty.compareTypes(Path.of(log + ".types"));
      } else {
        Kit.serve(recorder);
      }
    }
  }

  private static void playOddly(Kit.Engine game) {
    game.newGame(Kit.json().createObjectNode().put("seed", 1));
    var args = Kit.json().createObjectNode();
    var text = args.putArray("text").add(Double.NaN).add(Float.POSITIVE_INFINITY);
    text.add(Double.NEGATIVE_INFINITY).add("NaN");
    game.command("scribble", args);
    game.tick(Double.NaN, Kit.json().createArrayNode().add(Double.NEGATIVE_INFINITY));
  }

  /** Has a stream of each type that the recorder must hand back as it is. */
  record Chatty(Function<List<Integer>, Object> viewsOf, List<Integer> steps)
      implements Kit.Engine {
    record Log(@JsonValue List<Integer> steps) {
      @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
      Log {}
    }

    record Views(
        List<Integer> list, int[] array, ArrayDeque<Integer> queue, StringBuilder text, Log own) {}

    static final class Plain {
      private final List<Integer> steps;

      Plain(List<Integer> steps) {
        this.steps = steps;
      }
    }

    static void compareTypes(Path path) {
      Function<List<Integer>, String> text = steps -> steps.toString().replaceAll("\\D", "");
      List<Function<List<Integer>, Object>> shapes =
          List.of(
              steps ->
                  new Views(
                      steps,
                      steps.stream().mapToInt(step -> step).toArray(),
                      new ArrayDeque<>(steps),
                      new StringBuilder(text.apply(steps)),
                      new Log(steps)),
              Plain::new,
              steps -> new TreeMap<>(steps.isEmpty() ? Map.of() : Map.of("sometimes", steps)),
              steps -> Kit.json().valueToTree(Map.of("steps", steps, "text", text.apply(steps))));
      for (var shape : shapes) {
        try (var recorder = new Kit.Recorder(new Chatty(shape, new ArrayList<>()), path, 2)) {
          var plain = play(new Chatty(shape, new ArrayList<>()));
          var recorded = play(recorder);
          if (!plain.equals(recorded)) {
            throw new AssertionError(plain + " became " + recorded);
          }
        }
      }
    }

    private static String play(Kit.Engine game) {
      for (var step = 0; step < 5; step++) {
        game.tick(step, null);
      }
      var views = game.checkpoint().views();
      return views.getClass() + Kit.json().writeValueAsString(views);
    }

    @Override
    public void newGame(JsonNode options) {}

    @Override
    public void command(String op, JsonNode args) {}

    @Override
    public void tick(double dt, JsonNode input) {
      steps.add((int) dt);
    }

    @Override
    public Kit.Checkpoint checkpoint() {
      var views = viewsOf.apply(List.copyOf(steps));
      steps.clear();
      return new Kit.Checkpoint(views);
    }
  }

  static class Animal {
    private final int legs = 2;

    public int getLegs() {
      return 0;
    }
  }

  static final class Bird extends Animal {
    private final float wings = 0.1f;
  }

  static final class Spider extends Animal {
    private final int legs = 8;
  }

  enum Colour {
    RED,
    BLUE {};

    @Override
    public String toString() {
      return "a colour";
    }
  }

  record Cell(int x, Integer y) {
    public int getArea() {
      return 0;
    }
  }

  record Id(@JsonValue long value) {}

  static final class Marked {
    @JsonProperty("renamed")
    private final int named = 1;

    @JsonIgnore private final Random ignored = new Random();
    private final transient Runnable passing = () -> {};
    private final int x = 2;
    private final int X = 3;
  }

  static class Ring extends AbstractList<Integer> {
    private final int[] items = {0, 1};
    private final transient int head = 1;

    @Override
    public Integer get(int index) {
      return items[head + index];
    }

    @Override
    public int size() {
      return items.length - head;
    }
  }

  static final class RichRing extends Ring {
    private final int gold = 1;

    int getGold() {
      return gold;
    }
  }

  static final class Purse extends Ring {
    private final int gold = 2;
  }

  static final class TaggedRing extends Ring {
    private final List<String> tags = List.of("a");
  }

  static class Unit {
    public final int hp = 1;

    public int getDoubled() {
      return 2 * hp;
    }
  }

  static final class Miser extends Unit {
    private final int gold = 2;
  }

  record World(List<Citizen> units) {}

  record Citizen(World world) {}

  static final class Selfish {
    private final Selfish self = this;
  }

  private static Object makeValue(String kind) {
    var unit = new Unit();
    var world = new World(new ArrayList<>());
    world.units().add(new Citizen(world));
    var ring = new ArrayList<Object>();
    ring.add(ring);
    return switch (kind) {
      case "privateField", "inheritedField" -> List.of(new Miser());
      case "hiddenMember" -> List.of(new Spider());
      case "symbolKey" -> List.of(Map.of(unit, 1));
      case "computedMember" -> List.of(unit);
      case "listWithField" -> List.of(new RichList());
      case "mapWithField" -> List.of(new RichMap());
      case "collectionWithField" -> List.of(new RichRing());
      case "collectionWithPrivateField" -> List.of(new Purse());
      case "nestedNonFinite" ->
          Map.of("a", List.of(Map.of("b", Double.NaN), List.of(1 / 0.0, -1 / 0f)));
      case "nestedIntegers" ->
          Map.of("a", List.of(Map.of("b", EXACT + 1), List.of(Long.MIN_VALUE, EXACT)));
      case "sharedTwice" -> List.of(unit, unit);
      case "deep" -> Stream.<Object>iterate(1, List::of).skip(50).findFirst().orElseThrow();
      case "cycle" -> world;
      case "listCycle" -> ring;
      case "sameKeys" -> List.of(Map.of(1, 1, "1", 2));
      default -> List.of((Runnable) () -> {});
    };
  }

  private static void hang() {
    while (true) {
      LockSupport.park();
    }
  }

  static final class CachingList extends ArrayList<Integer> {
    private transient int total;
  }

  static final class RichList extends ArrayList<Integer> {
    private final int gold = 1;
  }

  static final class RichMap extends HashMap<String, Integer> {
    private final int gold = 1;
  }

  static final class RichDate extends Date {
    private final int gold = 1;
  }

  static final class Dice extends Random {
    private final int sides = 6;
  }

  static final class SelfSaving implements Serializable {
    private final transient int gold = 1;

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.writeInt(gold);
    }
  }

  record Tags(Set<String> tags) {}

  record Shelves(List<List<Integer>> rows) {}

  static final class Link {
    private final List<Link> next = List.of(this);
  }

  /** An inner class, whose link to the engine is no field of its own. */
  final class Fields {
    private final String nothing = null;
    private final Animal subclass = new Bird();
    private final List<Animal> subclasses = List.of(new Bird());
    private final Cell record = new Cell(1, null);
    private final Marked marked = new Marked();
    private final byte[] bytes = {3, -1};
    private final Object[] longs = {
      new long[] {1, EXACT + 1}, new AtomicLong(-EXACT - 1), new Id(EXACT + 1), BigInteger.TEN
    };
    private final Map<Long, String> byId = Collections.singletonMap(4L, null);
    private final Map<Colour, Colour> byColour = Map.of(Colour.RED, Colour.BLUE);
    private final List<Optional<Float>> optional = List.of(Optional.of(0.1f), Optional.empty());
    private final JsonNode node = Kit.json().createArrayNode().add(0.1f).add(Float.NaN);
    private final String loneSurrogate = "a\ud800";
    private final Instant instant = Instant.ofEpochSecond(0, 1);
    private final List<BigDecimal> decimals =
        Stream.of("19.990", "2e23", "0.10000000000000000000010", "9007199254740993")
            .map(BigDecimal::new)
            .toList();
    private final List<Object> kept =
        List.of(
            new Ring(),
            new CachingList(),
            new TreeSet<>(List.of(3, 2)),
            Collections.unmodifiableSet(new LinkedHashSet<>(List.of(5, 4))),
            new ArrayDeque<>(List.of(7, 6)),
            Set.of(8),
            EnumSet.allOf(Colour.class));
  }

  private static Object unwritable(String op) {
    return switch (op) {
      case "hashSet" -> new Tags(new HashSet<>(List.of("a", "b")));
      case "setOf" -> Set.of(1, 2);
      case "mapValues" -> new HashMap<>(Map.of(1, 2, 3, 4)).values();
      case "heap" -> new PriorityQueue<>(List.of(1, 2));
      case "shadowed" -> List.of(new Spider());
      case "closed" -> new BitSet();
      case "closedBase" -> new Dice();
      case "listField" -> new Shelves(List.of(new RichList()));
      case "mapField" -> new RichMap();
      case "ringField" -> new RichRing();
      case "secondStorage" -> new TaggedRing();
      case "optionalOfEmpty" -> Optional.of(Optional.empty());
      case "directCycle" -> new Selfish();
      case "dateField" -> new RichDate();
      case "selfSaving" -> new SelfSaving();
      case "lambda" -> (Runnable) () -> {};
      case "captured" ->
          new Object() {
            @Override
            public String toString() {
              return op;
            }
          };
      case "stream" -> Stream.of(1);
      case "buffer" -> ByteBuffer.allocate(1);
      case "objectKey" -> Map.of(new Cell(1, 2), 3);
      case "sameKeys" -> Map.of(1, 2, "1", 3);
      case "cycle" -> new Link();
      case "panic" -> throw new IllegalStateException("out of cheese");
      default -> throw new StackOverflowError();
    };
  }

  @Override
  public String name() {
    return "awkward";
  }

  @Override
  public String version() {
    return "1";
  }

  @Override
  public Optional<List<String>> features() {
    return Optional.of(List.of());
  }

  @Override
  public void newGame(JsonNode options) {
    inputs.clear();
    events.clear();
  }

  @Override
  public void load(byte[] data, String name, JsonNode options) {
    if (name.equals("refuse")) {
      throw new Refusal("not a save");
    }
    loaded = data;
    events.clear();
  }

  @Override
  public Kit.Screenshot screenshot() {
    return new Kit.Screenshot("image/png", loaded);
  }

  @Override
  public void tick(double dt, JsonNode input) {
    switch (input.stringValue("")) {
      case "refuse" -> throw new Refusal("paused");
      case "panic" -> throw new AssertionError("out of cheese");
      case "hang" -> hang();
      default -> inputs.add(input);
    }
  }

  @Override
  public void command(String op, JsonNode args) {
    switch (op) {
      case "print" -> System.out.print("stray print");
      case "quote" -> throw new Refusal(args.required("text").stringValue());
      case "integer" -> throw new Refusal(Long.toString(args.required("n").longValue()));
      case "scribble" -> ((ObjectNode) args).put("text", "scribbled");
      case "note" -> noteAwkwardly(6);
      case "flood" -> flood();
      case "surroundings" -> throw new Refusal(surroundings());
      case "emit" -> events.add(args.required("text").stringValue());
      case "looks" -> throw new Refusal(Integer.toString(looks));
      case "hang" -> hang();
      case "hangInCheckpoint" -> hangsInCheckpoint = true;
      case "value" -> extra = makeValue(args.required("kind").stringValue());
      default -> extra = unwritable(op);
    }
  }

  private static void noteAwkwardly(int depth) {
    if (depth > 0) {
      List.of(depth).forEach(same -> noteAwkwardly(depth - 1));
      return;
    }
    var items = new ArrayList<>(List.of(1));
    Kit.note("list", items);
    items.add(2);
    Kit.note("exact", List.of(Double.NaN, MAX_UNSIGNED));
    Kit.note("unwritable", Set.of(1, 2));
  }

  private static String surroundings() {
    return new Scanner(System.in).nextLine()
        + System.getenv().getOrDefault("HARNESS_CONNECT", "")
        + System.getenv().getOrDefault("HARNESS_TOKEN", "");
  }

  private static void flood() {
    for (var count = 0; count < 1_000_000; count++) {
      Kit.note("count", count);
    }
  }

  @Override
  public Kit.Checkpoint checkpoint() {
    record Numbers(double[] nonFinite, List<Number> integers, float[] singles, double[] doubles) {}
    record Views(
        Numbers numbers,
        Fields fields,
        List<JsonNode> inputs,
        Object extra,
        String title,
        List<String> events,
        String transcript) {}
    if (hangsInCheckpoint) {
      hang();
    }
    looks++;
    // Each checkpoint reuses the list of the last.
    drained.clear();
    drained.addAll(events);
    events.clear();
    var numbers =
        new Numbers(
            new double[] {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY},
            Arrays.asList(EXACT, EXACT + 1, Long.MIN_VALUE, MAX_UNSIGNED),
            new float[] {0.1f, Float.NaN},
            new double[] {1234.5, EXACT + 2, 0x1p60, 1e21, Double.MIN_VALUE});
    var views =
        new Views(numbers, new Fields(), inputs, extra, name(), drained, String.join("", drained));
    extra = null;
    return new Kit.Checkpoint(views, List.of("awkward"));
  }
}
