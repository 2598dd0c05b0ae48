package io.letomq.it.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.bench.Receiver.Ack;
import io.letomq.it.bench.Sender.Confirm;
import io.letomq.it.bench.Steady.Shape;
import io.letomq.it.harness.BrokerProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.DoubleSummaryStatistics;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * What scraping the metrics of many queues every second costs a stream of durable messages. It runs
 * only when it is named. Its spells are short and alternate, so that drift cancels out.
 */
class ScrapeBenchmark {
  private static final int QUEUES = Integer.getInteger("leto.queues", 10_000);
  private static final int ROUNDS = Integer.getInteger("leto.rounds", 25);
  private static final int IDLE_SCRAPES = 200;
  private static final Duration WARM_UP = Duration.ofSeconds(20);
  private static final Duration SPELL = Duration.ofSeconds(1);

  private final ByteBuffer discarded = ByteBuffer.allocateDirect(1 << 20);
  private InetSocketAddress http;

  @Test
  void measure() throws Exception {
    try (Stand stand = new Stand(Plan.LETO, "journal", "1g", JmsClient.AMQP)) {
      configure(stand.broker().instance().resolve("etc/broker.yaml"));
      stand.broker().start();
      fillQueues(stand);
      measureOneScrape(stand);
      try (var traffic =
          new Traffic(stand, JmsDriver.PLAIN, Shape.ONE_TO_ONE, Confirm.PIPELINED, Ack.BATCHED)) {
        traffic.watch(WARM_UP);
        measureThroughput(traffic);
        traffic.verify();
      }
    }
  }

  private void configure(Path file) throws IOException {
    Matcher bind = Pattern.compile("bind: (\\S+):(\\d+)").matcher(Files.readString(file));
    assertThat(bind.find()).isTrue();
    http = new InetSocketAddress(bind.group(1), Integer.parseInt(bind.group(2)));
    Files.writeString(
        file,
        IntStream.range(0, QUEUES)
            .mapToObj("  - {name: orders.customer.%d}\n"::formatted)
            .collect(Collectors.joining("", "addresses:\n- name: idle\n  multicast:\n", "")),
        APPEND);
  }

  /** A queue with a message has an age to report. */
  private static void fillQueues(Stand stand) throws Exception {
    var session = stand.connect(false).createSession();
    session.createProducer(session.createTopic("idle")).send(session.createTextMessage("waiting"));
  }

  private void measureOneScrape(Stand stand) throws IOException {
    for (int i = 0; i < IDLE_SCRAPES; i++) scrape();
    Usage start = stand.usage();
    long bytes = 0;
    for (int i = 0; i < IDLE_SCRAPES; i++) bytes = scrape();
    Usage each = stand.usage().since(start).per(IDLE_SCRAPES);
    System.out.printf(
        "One scrape of %,d queues: %.1f MB in %.1f ms, for %.1f ms of the broker's CPU%n",
        QUEUES, bytes / 1e6, each.clock() * 1e3, each.broker() * 1e3);
  }

  private void measureThroughput(Traffic traffic) throws Exception {
    DoubleSummaryStatistics quiet = new DoubleSummaryStatistics();
    double[] losses = new double[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      double unscraped = traffic.watch(SPELL).rate();
      double scraped = scrapedRate(traffic) + scrapedRate(traffic);
      unscraped += traffic.watch(SPELL).rate();
      quiet.accept(unscraped / 2);
      losses[round] = (unscraped - scraped) / 2;
    }
    double mean = DoubleStream.of(losses).average().orElseThrow();
    double variance =
        DoubleStream.of(losses).map(loss -> Math.pow(loss - mean, 2)).sum() / (ROUNDS - 1);
    System.out.printf(
        "%,.0f messages a second unscraped, %,.0f scraped: a cost of %.1f%%, with a standard error of %.1f%%%n",
        quiet.getAverage(),
        quiet.getAverage() - mean,
        100 * mean / quiet.getAverage(),
        100 * Math.sqrt(variance / ROUNDS) / quiet.getAverage());
  }

  private double scrapedRate(Traffic traffic) throws Exception {
    CompletableFuture<Long> scraping = CompletableFuture.supplyAsync(this::scrape);
    double rate = traffic.watch(SPELL).rate();
    scraping.join();
    return rate;
  }

  /** Parses nothing, since Prometheus would do that on another machine. Returns the bytes read. */
  private long scrape() {
    String login =
        Base64.getEncoder()
            .encodeToString((BrokerProcess.USER + ":" + BrokerProcess.PASSWORD).getBytes(US_ASCII));
    try (SocketChannel socket = SocketChannel.open(http)) {
      socket.write(
          US_ASCII.encode(
              "GET /metrics HTTP/1.1\r\nAuthorization: Basic "
                  + login
                  + "\r\nConnection: close\r\n\r\n"));
      long bytes = 0;
      for (int read = 0; read >= 0; read = socket.read(discarded.clear())) bytes += read;
      assertThat(bytes).as("an answer with every queue").isGreaterThan(QUEUES * 100L);
      return bytes;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
