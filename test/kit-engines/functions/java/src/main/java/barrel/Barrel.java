package barrel;

import harness.Kit;
import java.util.List;

/** The functions that test/kit-engines/functions/calls.ts calls. */
public final class Barrel {
  private static final int[] TALLY = {0};

  private Barrel() {}

  public static long sameInteger(long n) {
    return n;
  }

  public static double halve(double x) {
    return x / 2;
  }

  public static void doNothing() {
    System.out.println("noise");
  }

  public static void fill(int[] items, long value) {
    for (var index = 0; index < items.length; index++) {
      items[index] = (int) value;
      if (value < 0) {
        throw new AssertionError("a negative filling");
      }
    }
  }

  public static Runnable unwritable() {
    return Barrel::doNothing;
  }

  public static int to_do() {
    return 1;
  }

  public static int todo() {
    return 2;
  }

  public static int[] tally() {
    TALLY[0]++;
    return TALLY;
  }

  public static int size(String text) {
    return text.length();
  }

  public static int size(List<Long> items) {
    return items.size();
  }

  public static void main(String[] args) {
    Kit.serve(Kit.functions(Barrel.class));
  }
}
