package io.letomq.core.message;

import java.util.ArrayDeque;

/** A parser of maps and lists that state how many values they hold, and may hold each other. */
public abstract class NestedBodyParser extends BodyParser {
  /** A map or a list that has begun. */
  public static class Compound {
    public final boolean isMap;
    public long valuesLeft;

    public Compound(boolean isMap, long values) {
      this.isMap = isMap;
      this.valuesLeft = values;
    }
  }

  /** The innermost comes first. */
  protected final ArrayDeque<Compound> open = new ArrayDeque<>();

  protected NestedBodyParser(long offset, long length, BodyVisitor visitor) {
    super(offset, length, visitor);
  }

  @Override
  protected void finish() {
    endFinished();
    if (!open.isEmpty()) throw cutShort();
    visitor.end();
  }

  /** The outermost stays open for the visitor, since in AMQP another section may continue it. */
  protected final void endFinished() {
    while (!open.isEmpty() && open.element().valuesLeft == 0) {
      open.pop();
      if (!open.isEmpty()) visitor.end();
    }
  }
}
