package io.letomq.it.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.stomp.RawStomp;
import io.letomq.testkit.PrivatePostgres;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Seeded mixes of load on a heap of 128 MiB. {@code it/memory-load} plays more of them. */
class MemoryLoadTest {
  private static final long SEED = Long.getLong("leto.seed", 7);
  private static final int ROUNDS = Integer.getInteger("leto.rounds", 2);
  private static final long OUTAGE_MS = 1500;
  private static final Pattern PASSING_USE =
      Pattern.compile(
          "(?m)^leto_memory_use_bytes\\{.*\"(arriving|input|deliveries|conversions|output)\".*} (\\S+)$");

  @Test
  void noMixEndsABrokerOnItsJournalOrLosesAMessage() throws Exception {
    try (BrokerProcess broker = small(BrokerProcess.on(Store.JOURNAL)).start()) {
      play(
          broker,
          new Random(SEED),
          startSenders -> {
            startSenders.run();
            Thread.sleep(OUTAGE_MS / 3);
            assertThat(broker.alive()).as(broker.output()).isTrue();
            broker.killAndRestart();
          });
    }
  }

  @Test
  void noMixEndsABrokerOnPostgresOrLosesAMessage() throws Exception {
    try (PrivatePostgres server = new PrivatePostgres();
        BrokerProcess broker = small(BrokerProcess.on(server.newDatabase())).start()) {
      play(
          broker,
          new Random(~SEED),
          startSenders -> {
            server.stop();
            startSenders.run();
            Thread.sleep(OUTAGE_MS);
            server.start();
          });
    }
  }

  @Test
  void sendersThatWriteAndLeaveDuringAnOutageDoNotEndTheBroker() throws Exception {
    try (PrivatePostgres server = new PrivatePostgres();
        BrokerProcess broker = small(BrokerProcess.on(server.newDatabase())).start()) {
      List<RawStomp> senders = new ArrayList<>();
      for (int i = 0; i < 1500; i++) senders.add(RawStomp.connect(broker.port()));
      server.stop();
      String text = "x".repeat(30_000);
      for (RawStomp sender : senders) {
        for (int i = 0; i < 3; i++)
          sender.write("SEND", text, "destination:/queue/left", "persistent:true");
        sender.flush().close();
      }
      Thread.sleep(OUTAGE_MS);
      server.start();

      assertThat(broker.alive()).as(broker.output()).isTrue();
      Wait.until("all memory to be given back", () -> holdsNothingForClients(broker));
      assertThat(broker.output()).doesNotContain("OutOfMemory", "OutOfDirectMemory");
    }
  }

  @Test
  void aTopicWithTenThousandDurableSubscribersFitsTheDefaultHeap() throws Exception {
    int connections = 20;
    int each = 500;
    List<String> texts = List.of("first", "x".repeat(10_000), "last");
    try (BrokerProcess broker =
        BrokerProcess.on(Store.chosen()).heap("1g").withoutLeakDetection().start()) {
      for (int i = 0; i < connections; i++) subscribe(broker, i, each).disconnect();
      try (RawStomp sender = RawStomp.connect(broker.port())) {
        for (String text : texts) sender.send("/topic/wide", text, "persistent:true");
      }
      broker.killAndRestart();
      for (int i = 0; i < connections; i++) {
        try (RawStomp subscriber = subscribe(broker, i, each)) {
          List<String> received = subscriber.texts(each * texts.size());
          for (String text : texts) assertThat(received).filteredOn(text::equals).hasSize(each);
        }
      }
    }
  }

  private static RawStomp subscribe(BrokerProcess broker, int client, int subscriptions)
      throws Exception {
    RawStomp subscriber = RawStomp.connect(broker.port(), "client-id:" + client);
    for (int i = 1; i < subscriptions; i++)
      subscriber.write(
          "SUBSCRIBE", "", "destination:/topic/wide", "id:s" + i, "durable-subscription-name:" + i);
    return subscriber.subscribe("/topic/wide", "durable-subscription-name:0");
  }

  private static Setup small(Setup setup) {
    return setup.heap("128m").withoutLeakDetection();
  }

  private static void play(BrokerProcess broker, Random random, Round.Outage outage)
      throws Exception {
    for (int i = 0; i < ROUNDS; i++) {
      Mix mix = Mix.draw(random);
      long startMs = System.currentTimeMillis();
      try (Round round = new Round(broker, "round" + i, mix, random)) {
        round.play(outage);
      }
      System.out.printf(
          "Seed %d: %s took %d ms%n", SEED, mix, System.currentTimeMillis() - startMs);
    }
    Wait.until("all memory to be given back", () -> holdsNothingForClients(broker));
    assertThat(broker.output()).doesNotContain("OutOfMemory", "OutOfDirectMemory", " ERROR ");
  }

  private static boolean holdsNothingForClients(BrokerProcess broker) throws Exception {
    String metrics = broker.send(broker.adminRequest("/metrics")).body();
    List<Double> used =
        PASSING_USE.matcher(metrics).results().map(use -> Double.valueOf(use.group(2))).toList();
    assertThat(used).hasSize(5);
    return used.stream().allMatch(bytes -> bytes == 0);
  }
}
