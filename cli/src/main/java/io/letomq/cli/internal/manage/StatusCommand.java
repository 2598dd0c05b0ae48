package io.letomq.cli.internal.manage;

import io.letomq.cli.internal.failure.Failure;
import io.letomq.cli.internal.logging.Logging;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tools.jackson.databind.json.JsonMapper;

/** {@code leto status}. */
@Command(
    description = {
      "Shows the node's role, the live node, the store's health and warnings.",
      "It exits with 1 on trouble."
    })
public final class StatusCommand implements Callable<Integer> {
  @Mixin private ApiLink api = new ApiLink();

  @Override
  public Integer call() {
    api.expectQuickAnswers();
    NodeStatus status = NodeStatus.ask(api);
    api.show(
        JsonMapper.shared().valueToTree(status),
        () -> status.lines().forEach(line -> System.out.println(Logging.oneLine(line))));
    return status.healthy() ? 0 : Failure.FAILED;
  }
}
