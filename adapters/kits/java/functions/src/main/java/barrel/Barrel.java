package barrel;

import harness.Kit;

/** A starter engine that serves functions. Replace them with your own, or name your own classes. */
public final class Barrel {
  private Barrel() {}

  public static double add(double a, double b) {
    return a + b;
  }

  public static String[] words(String text) {
    if (text.isEmpty()) {
      throw new IllegalArgumentException("the text is empty");
    }
    return text.split(" ", -1);
  }

  public static void main(String[] args) {
    Kit.serve(Kit.functions(Barrel.class));
  }
}
