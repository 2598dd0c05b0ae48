package io.letomq.mqtt.internal.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.settings.Wildcards;
import io.letomq.mqtt.internal.codec.Violation;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TopicsTest {
  @Property(seed = "1", tries = 2000)
  void everyTopicComesBackFromItsAddress(
      @ForAll
          @Chars({'a', '/', '.', '*', ':', '\\', '$', '%', ' ', 'é'})
          @StringLength(min = 1, max = 12)
          String topic) {
    for (String signs : List.of(".#*", "/#+", "%>.")) {
      Wildcards wildcards = Wildcards.ofSigns(signs);
      String address = Topics.destination(topic, wildcards).name();
      assertThat(Topics.ofAddress(address, wildcards)).isEqualTo(topic);
      assertThat(address).doesNotContain("::");
      assertThat(wildcards.isPattern(address)).isFalse();
      assertThat(TopicFilter.parse(topic).address(wildcards)).isEqualTo(address);
    }
  }

  @ParameterizedTest
  @CsvSource({"a/b/c,a.b.c", "a.b/c,a\\.b.c", "/a/,.a.", "+/*/#,*.\\*.#", "$share/g/a/+,a.*"})
  void aFilterNamesItsAddress(String filter, String address) {
    assertThat(TopicFilter.parse(filter).address(Wildcards.DEFAULT)).isEqualTo(address);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "a/#/b", "a#", "a/b+", "$share/g", "$share//a", "$share/g/", "$share/+/a"})
  void anInvalidFilterIsRefused(String filter) {
    assertThatThrownBy(() -> TopicFilter.parse(filter)).isInstanceOf(Violation.class);
  }

  @ParameterizedTest
  @CsvSource({
    "a/#,a,true",
    "a/#,a/b/c,true",
    "a/+,a,false",
    "a/+,a/,true",
    "+/+,/a,true",
    "+,/a,false",
    "'#',$SYS/a,false",
    "+/a,$SYS/a,false",
    "$SYS/#,$SYS/a,true",
    "a,a/b,false"
  })
  void aFilterMatchesAsTheSpecificationSays(String filter, String topic, boolean matches) {
    assertThat(TopicFilter.parse(filter).matches(topic)).isEqualTo(matches);
  }

  @Test
  void noTwoSubscriptionsShareAQueue() {
    assertThat(
            List.of(
                TopicFilter.parse("b/c").queueName("a"),
                TopicFilter.parse("c").queueName("a.b"),
                TopicFilter.parse("$share/a/b/c").queueName("a")))
        .doesNotHaveDuplicates();
  }

  @Test
  void anAddressNeverPutsAWildcardIntoATopic() {
    assertThat(Topics.ofAddress("c++.a/b.no#1", Wildcards.DEFAULT))
        .isEqualTo("c%2B%2B/a%2Fb/no%231");
  }
}
