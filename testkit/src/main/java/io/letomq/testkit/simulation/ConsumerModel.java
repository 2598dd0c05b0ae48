package io.letomq.testkit.simulation;

/** What the model knows of a consumer. */
final class ConsumerModel {
  final String name;
  final QueueModel queue;

  /** Its selector, or null. */
  final String colour;

  long allowed;
  long received;

  ConsumerModel(String name, QueueModel queue, String colour) {
    this.name = name;
    this.queue = queue;
    this.colour = colour;
  }

  @Override
  public String toString() {
    return name + " on " + queue.rules.name() + (colour == null ? "" : " selecting " + colour);
  }
}
