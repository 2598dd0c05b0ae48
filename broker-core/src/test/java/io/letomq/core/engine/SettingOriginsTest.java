package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.management.Management;
import io.letomq.core.management.SettingView;
import io.letomq.core.management.SettingView.SettingSource;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.QueueSettings;
import java.util.List;
import org.junit.jupiter.api.Test;

class SettingOriginsTest extends EngineFixture {
  @Test
  void eachSettingNamesTheClosestRuleThatGivesIt() {
    addressSettings("jobs", set(AddressSettings.MAX_DELIVERY_ATTEMPTS, 3));
    addressSettings(
        "#",
        set(AddressSettings.MAX_DELIVERY_ATTEMPTS, 5)
            .with(AddressSettings.DEFAULT_RING_SIZE, 9)
            .with(AddressSettings.DEFAULT_MAX_CONSUMERS, 7)
            .with(AddressSettings.AUTO_DELETE_QUEUES, true));
    client.send(JOBS, "one");
    Management management = broker.engine().management();
    broker.await(management.updateQueue("jobs", set(QueueSettings.MAX_CONSUMERS, 2)));

    assertThat(given(broker.await(management.queueSettings("jobs"))))
        .containsExactly(
            "max-consumers=2 QUEUE null null",
            "ring-size=9 RULE # default-ring-size",
            "auto-delete=true RULE # auto-delete-queues",
            "max-delivery-attempts=3 RULE jobs max-delivery-attempts");
    assertThat(given(broker.await(management.addressSettings("other"))))
        .contains("max-delivery-attempts=5 RULE # max-delivery-attempts");
  }

  private static List<String> given(List<SettingView> all) {
    return all.stream()
        .filter(view -> view.source() != SettingSource.DEFAULT)
        .map(
            view ->
                "%s=%s %s %s %s"
                    .formatted(
                        view.name(), view.value(), view.source(), view.rule(), view.ruleKey()))
        .toList();
  }
}
