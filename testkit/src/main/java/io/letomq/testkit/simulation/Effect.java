package io.letomq.testkit.simulation;

import java.util.ArrayList;
import java.util.List;

/**
 * What one request adds to the broker and removes from it. A crash must leave all of it or none.
 */
final class Effect {
  /** What a restart shows of an effect. */
  enum Verdict {
    HAPPENED,
    DID_NOT_HAPPEN,
    UNKNOWN
  }

  private final String description;
  private final List<Item> added = new ArrayList<>();
  private final List<Item> removed = new ArrayList<>();
  private boolean confirmed;

  Effect(String description) {
    this.description = description;
  }

  void adds(Item item) {
    added.add(item);
    item.addedBy = this;
  }

  void removes(Item item) {
    removed.add(item);
    item.removedBy = this;
  }

  void confirm() {
    confirmed = true;
  }

  /** Judges it once every item knows whether it was found in the store. */
  Verdict judge() {
    List<String> happened = new ArrayList<>();
    List<String> didNot = new ArrayList<>();
    if (confirmed) happened.add("it was confirmed");
    for (Item item : added) {
      if (item.found || item.delivered)
        happened.add(item + (item.found ? " is stored" : " was delivered"));
      if (item.isDurable() && !item.found && item.removedBy == null && !item.mayBeDisplaced())
        didNot.add(item + " is lost");
    }
    for (Item item : removed) {
      if (item.found) didNot.add(item + " is revived");
      else if (item.isDurable() && item.surelyExisted() && !item.mayBeDisplaced())
        happened.add(item + " is gone");
    }
    if (!happened.isEmpty() && !didNot.isEmpty())
      throw new AssertionError(
          "%s: %s, but %s".formatted(description, happened.get(0), didNot.get(0)));
    return !happened.isEmpty()
        ? Verdict.HAPPENED
        : didNot.isEmpty() ? Verdict.UNKNOWN : Verdict.DID_NOT_HAPPEN;
  }
}
