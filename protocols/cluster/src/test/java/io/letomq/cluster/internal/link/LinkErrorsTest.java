package io.letomq.cluster.internal.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LinkErrorsTest {
  private static final URI LIVE = URI.create("amqp://live:1");
  private static final URI STANDBY = URI.create("amqp://standby:1");

  private long nowNanos;
  private final LinkErrors errors = new LinkErrors("Bridge 'b'", () -> nowNanos);

  @Test
  void eachCauseOfAnOutageIsToldOnceHoweverLongItLasts() {
    assertThat(errors.failed(LIVE, "Wrong password.")).isTrue();
    assertThat(errors.failed(STANDBY, "Nothing listens.")).isTrue();
    nowNanos += Duration.ofDays(1).toNanos();
    assertThat(errors.failed(LIVE, "Wrong password.")).isFalse();
    assertThat(errors.failed(STANDBY, "Nothing listens.")).isFalse();
    assertThat(errors.summary()).contains("Wrong password.", "Nothing listens.");
    errors.works(LIVE);
    assertThat(errors.summary()).isNull();
    assertThat(errors.failed(LIVE, "Wrong password.")).isTrue();
  }

  @Test
  void aLinkThatComesAndGoesIsQuietForAMinuteButNotLeftLookingWell() {
    errors.failed(LIVE, "Lost.");
    errors.works(LIVE);
    assertThat(errors.failed(LIVE, "Lost.")).isFalse();
    nowNanos += Duration.ofMinutes(1).toNanos();
    assertThat(errors.failed(LIVE, "Lost.")).isTrue();
  }

  @Test
  void theOtherBrokersWordsCanNeitherFloodTheLogNorForgeALine() {
    assertThat(IntStream.range(0, 1000).filter(i -> errors.failed(LIVE, "No.\nINFO " + i)).count())
        .isLessThan(50);
    assertThat(errors.summary()).doesNotContain("\n");
  }
}
