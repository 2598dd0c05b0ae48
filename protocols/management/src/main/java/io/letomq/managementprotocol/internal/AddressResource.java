package io.letomq.managementprotocol.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.management.AddressView;
import io.letomq.core.management.JobSpec;
import io.letomq.core.management.Management;
import io.letomq.core.store.Origin;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The resource {@code address.NAME}. */
record AddressResource(Management management, String name) implements Resource {
  private static final Attributes<AddressView, Object> ATTRIBUTES =
      new Attributes<AddressView, Object>("address")
          .with("Address", AddressView::name)
          .with("RoutingTypes", AddressView::routingTypes)
          .with("QueueNames", AddressView::queues)
          .with("AllQueueNames", AddressView::queues)
          .with("BindingNames", AddressView::queues)
          .with("QueueCount", address -> address.queues().size())
          .with("MessageCount", AddressView::depth)
          .with("NumberOfMessages", AddressView::depth)
          .with("AddressSize", AddressView::bytes)
          .with("AutoCreated", AddressResource::isAutoCreated);

  @Override
  public List<String> attributes() {
    return ATTRIBUTES.names();
  }

  @Override
  public CompletableFuture<?> attribute(String attribute) {
    return management.address(name).thenApply(address -> ATTRIBUTES.read(attribute, address));
  }

  @Override
  public CompletableFuture<?> invoke(String operation, Arguments arguments) {
    return switch (operation) {
      case "purge" ->
          sumOverQueues(
              queue -> new QueueResource(management, queue).each(JobSpec.Action.DELETE, "", ""));
      case "pause", "resume" -> {
        boolean paused = operation.equals("pause");
        yield Resource.withoutResult(
            sumOverQueues(queue -> management.setPaused(queue, paused).thenApply(unused -> 1L)));
      }
      default -> throw Resource.unknown("address operation", operation);
    };
  }

  static boolean isAutoCreated(AddressView address) {
    return address.origin() == Origin.ON_DEMAND || address.origin() == Origin.SUBSCRIPTION;
  }

  /** One queue after the other, since only so many jobs may run at once. */
  private CompletableFuture<Long> sumOverQueues(Function<String, CompletableFuture<Long>> work) {
    return management
        .address(name)
        .thenCompose(
            address -> {
              CompletableFuture<Long> sum = completedFuture(0L);
              for (String queue : address.queues())
                sum = sum.thenCompose(before -> work.apply(queue).thenApply(more -> before + more));
              return sum;
            });
  }
}
