package io.letomq.core.internal.admin;

import static io.letomq.core.management.SettingView.SettingSource.DEFAULT;
import static io.letomq.core.management.SettingView.SettingSource.QUEUE;
import static io.letomq.core.management.SettingView.SettingSource.RULE;

import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.rules.Rules;
import io.letomq.core.management.SettingView;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig.Rule;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Setting;
import java.util.ArrayList;
import java.util.List;

/** Lists the settings in force, each with the rule that gave it. */
final class SettingOrigins {
  private SettingOrigins() {}

  static List<SettingView> of(Rules rules, String address) {
    List<Rule> matching = rules.addressRulesOf(address);
    return Catalogue.of(AddressSettings.class).stream()
        .map(setting -> inherited(setting, false, setting.name(), matching))
        .toList();
  }

  /** Its own, and then those of its address that are not just the default of one of those. */
  static List<SettingView> of(Rules rules, Queue queue) {
    List<Rule> matching = rules.addressRulesOf(queue.definition().address());
    List<Setting<?>> ofAddress = new ArrayList<>(Catalogue.of(AddressSettings.class));
    List<SettingView> views = new ArrayList<>();
    for (Setting<?> setting : Catalogue.of(QueueSettings.class)) {
      String key =
          setting.equals(QueueSettings.AUTO_DELETE)
              ? AutoDelete.ruleFor(queue).name()
              : AddressSettings.defaultName(setting);
      ofAddress.removeIf(other -> other.name().equals(key));
      String own = queue.definition().settings().texts().get(setting.name());
      views.add(
          own == null
              ? inherited(setting, true, key, matching)
              : new SettingView(
                  setting.name(), own, true, QUEUE, null, null, setting.description()));
    }
    ofAddress.forEach(setting -> views.add(inherited(setting, false, setting.name(), matching)));
    return views;
  }

  private static SettingView inherited(
      Setting<?> setting, boolean ofQueue, String key, List<Rule> closestLast) {
    String name = setting.name();
    for (int i = closestLast.size() - 1; i >= 0; i--) {
      Rule rule = closestLast.get(i);
      String text = rule.settings().texts().get(key);
      if (text != null)
        return new SettingView(name, text, ofQueue, RULE, rule.match(), key, setting.description());
    }
    return new SettingView(
        name, setting.defaultText(), ofQueue, DEFAULT, null, null, setting.description());
  }
}
