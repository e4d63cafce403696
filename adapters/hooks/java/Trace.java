package harnesstrace;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;

/** The runtime of a value trace; see ../README.md. */
public final class Trace {
  private static final int ITEMS = 8;
  private static final String FOLDER = System.getenv("HARNESS_TRACE");
  private static final boolean ONCE = !System.getenv().getOrDefault("HARNESS_ONCE", "").isEmpty();
  private static final boolean CLOCK_IS_PINNED =
      System.getenv().getOrDefault("HARNESS_PIN", "").contains("clock");
  private static final Thread MAIN = Thread.currentThread();
  private static final BitSet SEEN = new BitSet();

  /** Going through these runs none of the game's code. */
  private static final List<Class<?>> LISTS =
      Arrays.asList(ArrayList.class, LinkedList.class, ArrayDeque.class);

  private static OutputStream file;
  private static String mark = "";
  private static long budget;
  private static long checked;
  private static int latest;

  private Trace() {}

  private static synchronized void append(String line, boolean flush) {
    try {
      if (file == null) {
        file = new BufferedOutputStream(new FileOutputStream(FOLDER + "/" + checked + ".trace"));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> append("", true)));
      }
      file.write(line.getBytes(StandardCharsets.UTF_8));
      if (flush) file.flush();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static boolean isOn() {
    if (FOLDER == null || System.nanoTime() - checked < 1_000_000) return budget > 0;
    checked = System.nanoTime();
    String[] parts;
    try {
      byte[] control = Files.readAllBytes(Paths.get(FOLDER, "control"));
      parts = new String(control, StandardCharsets.UTF_8).split(" ");
    } catch (IOException gone) {
      return false;
    }
    boolean isNew = parts.length == 2 && !parts[0].equals(mark);
    if (isNew) {
      mark = parts[0];
      budget = Long.parseLong(parts[1]);
      SEEN.clear();
    }
    append(isNew ? "#" + mark + "\n" : "", true);
    return budget > 0;
  }

  private static void write(String line) {
    budget -= line.length();
    append(budget > 0 ? line : "!\n", ONCE);
  }

  private static String listed(int size, int most, IntFunction<String> item) {
    StringJoiner shown = new StringJoiner(",");
    for (int i = 0; i < size && i < most; i++) shown.add(item.apply(i));
    return (size > most ? shown.add("+" + (size - most)) : shown).toString();
  }

  private static String quoted(String text) {
    int size = text.length();
    String gap = "\u2026";
    String shown =
        size > 64 ? text.substring(0, 48) + gap + text.substring(size - 16) + gap + size : text;
    return '"' + shown.replace("\n", "\\n") + '"';
  }

  private static String member(Object owner, Field field) {
    try {
      field.setAccessible(true);
      return '"' + field.getName() + "\":" + look(field.get(owner), 0);
    } catch (IllegalAccessException | RuntimeException closed) {
      return "?";
    }
  }

  private static String look(Object value, int most) {
    if (value == null) return "null";
    Class<?> type = value.getClass();
    boolean isOfJava = type.getClassLoader() == null;
    if (value instanceof Double || value instanceof Float) {
      String text = Double.toString(((Number) value).doubleValue());
      return text.endsWith(".0") ? text.substring(0, text.length() - 2) : text.replace('E', 'e');
    }
    if (value instanceof Boolean || (value instanceof Number && isOfJava)) return value.toString();
    if (value instanceof String || value instanceof Character) return quoted(value.toString());
    if (value instanceof Enum) return quoted(((Enum<?>) value).name());
    if (type == HashMap.class || type == HashSet.class) return "unordered";
    if (type.isArray())
      return "[" + listed(Array.getLength(value), most, i -> look(Array.get(value, i), 0)) + "]";
    if (LISTS.contains(type)) {
      Iterator<?> items = ((Collection<?>) value).iterator();
      return "[" + listed(((Collection<?>) value).size(), most, i -> look(items.next(), 0)) + "]";
    }
    if (most == 0 || isOfJava) return "?";
    List<Field> fields = new ArrayList<>(Arrays.asList(type.getDeclaredFields()));
    fields.removeIf(field -> Modifier.isStatic(field.getModifiers()) || field.isSynthetic());
    return "{" + listed(fields.size(), most, i -> member(value, fields.get(i))) + "}";
  }

  /** Records a value. */
  public static synchronized void see(int site, Object value) {
    int key = 2 * site + (Boolean.TRUE.equals(value) ? 1 : 0);
    if (!isOn() || (ONCE && SEEN.get(key))) return;
    SEEN.set(key);
    boolean isMain = Thread.currentThread() == MAIN;
    if (isMain) latest = site;
    write((isMain ? "" : "~") + site + " " + look(value, ITEMS) + "\n");
  }

  /** Records a value, and gives it on. A primitive comes back boxed, which its user undoes. */
  public static <T> T value(int site, T value) {
    see(site, value);
    return value;
  }

  /** Records a condition. */
  public static boolean test(int site, boolean holds) {
    see(site, holds);
    return holds;
  }

  /** Gives a reading of the clock on, or one that never changes. */
  public static long pinned(long reading) {
    return CLOCK_IS_PINNED ? 1_000_000_000_000L : reading;
  }

  /** Tells where the next call comes from. */
  public static void at(int site) {
    if (ONCE) see(site, null);
    if (Thread.currentThread() == MAIN) latest = site;
  }

  /** Begins a call, and gives what {@link #leave} needs. */
  public static synchronized int enter(int site) {
    if (ONCE) see(site, null);
    else if (Thread.currentThread() == MAIN && isOn()) write(">" + site + " " + latest + "\n");
    return latest;
  }

  /** Ends a call. */
  public static synchronized void leave(int from) {
    if (Thread.currentThread() != MAIN) return;
    latest = from;
    if (!ONCE && budget > 0) write("<\n");
  }
}
