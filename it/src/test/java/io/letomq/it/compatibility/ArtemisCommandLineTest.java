package io.letomq.it.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.ClientProject;
import io.letomq.it.harness.Store;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The commands of Artemis that operators' scripts use. */
class ArtemisCommandLineTest {
  private static BrokerProcess broker;
  private static ClassLoader loader;
  private static UnaryOperator<String> command;

  @BeforeAll
  @SuppressWarnings("unchecked")
  static void start() throws Exception {
    broker =
        BrokerProcess.on(Store.JOURNAL)
            .yaml("addresses: [{name: declared, anycast: [{name: declared}]}]")
            .start();
    loader = new ClientProject("artemis-cli").newClassLoader();
    command =
        (UnaryOperator<String>) loader.loadClass("ArtemisCommand").getConstructor().newInstance();
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @Test
  void aQueueIsMadeFilledListedChangedPurgedAndDeleted() {
    assertThat(
            artemis(
                "queue create --name jobs --address jobs --anycast --durable --preserve-on-no-consumers --auto-create-address"))
        .contains(
            "Queue [name=jobs, address=jobs, routingType=ANYCAST, durable=true",
            "created successfully");
    artemis("producer --destination queue://jobs --message-count 12");
    assertThat(artemis("queue stat").replace(" ", ""))
        .contains("|jobs|jobs|0|12|12|0|0|0|ANYCAST|false|", "|declared|");
    assertThat(artemis("queue stat --queueName job")).contains("jobs").doesNotContain("declared");
    assertThat(artemis("queue stat --field MESSAGE_COUNT --operation GREATER_THAN --value 9"))
        .contains("jobs")
        .doesNotContain("declared");
    assertThat(artemis("queue stat --maxRows 1")).contains("the displayed queues are 1/");
    assertThat(artemis("queue stat --json --queueName jobs"))
        .contains("\"messageCount\":\"12\"", "\"count\":1");
    assertThat(artemis("queue update --name jobs --anycast --max-consumers 2"))
        .contains("maxConsumers=2", "updated successfully");
    assertThat(artemis("queue update --name declared --anycast --max-consumers 2"))
        .contains("Change it there");
    assertThat(artemis("queue purge --name jobs")).contains("purged successfully");
    assertThat(artemis("queue stat --json --queueName jobs")).contains("\"messageCount\":\"0\"");
    assertThat(artemis("queue delete --name jobs")).contains("deleted successfully");
  }

  @Test
  void anAddressIsMadeShownChangedAndDeleted() {
    assertThat(artemis("address create --name News --multicast --no-anycast"))
        .contains("created successfully");
    assertThat(artemis("address show").lines()).containsSubsequence("declared", "News");
    assertThat(artemis("address show --name News"))
        .contains("Address [name=News, routingTypes={MULTICAST}, autoCreated=false]");
    assertThat(artemis("address show --name declared --bindings")).contains("Queue [name=declared");
    assertThat(artemis("address update --name News --multicast --anycast"))
        .contains("{ANYCAST,MULTICAST}");
    assertThat(artemis("address delete --name News")).contains("deleted successfully");
    assertThat(artemis("address show --name News")).contains("Failed to show address");
  }

  @Test
  void theChecksPassAndFailAsTheBrokerIs() {
    assertThat(artemis("check node --up --primary --peers 1 --memoryUsage 90 --diskUsage -1"))
        .contains("Checks run: 5, Failures: 0, Errors: 0");
    assertThat(artemis("check node --backup")).contains("No backup found");
    assertThat(artemis("check queue --name declared --up --produce 3 --browse 3 --consume 3"))
        .contains("Checks run: 4, Failures: 0, Errors: 0");
    assertThat(artemis("check queue --name absent")).contains("Errors: 1");
  }

  private static String artemis(String line) {
    ClassLoader own = Thread.currentThread().getContextClassLoader();
    Thread.currentThread().setContextClassLoader(loader);
    try {
      return command.apply(
          "%s --silent --url tcp://127.0.0.1:%d --user %s --password %s"
              .formatted(line, broker.port(), BrokerProcess.USER, BrokerProcess.PASSWORD));
    } finally {
      Thread.currentThread().setContextClassLoader(own);
    }
  }
}
