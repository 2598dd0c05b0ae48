package io.letomq.core.engine;

import io.letomq.core.management.HistoryPage;
import io.letomq.core.management.HistoryQuery;
import io.letomq.core.management.JobSpec;
import io.letomq.core.management.JobView;
import io.letomq.core.management.Management;
import io.letomq.core.management.MessagePage;
import io.letomq.core.management.Operator;
import io.letomq.core.message.Body;
import io.letomq.core.security.User;
import io.letomq.core.settings.AddressSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;

/** A broker on which every address keeps a day of history. */
abstract class HistoryFixture extends EngineFixture {

  @BeforeEach
  void turnHistoryOn() {
    addressSettings("#", set(AddressSettings.HISTORY, "1d"));
  }

  Management operator() {
    return broker
        .engine()
        .management(new Operator(new User("olga", Set.of(User.ADMIN_ROLE)), "test"));
  }

  List<HistoryPage.Item> history(HistoryQuery query) {
    List<HistoryPage.Item> items = new ArrayList<>();
    for (String after = ""; after != null; ) {
      HistoryPage page =
          broker.await(operator().messageHistory(query, after, MessagePage.MAX_ITEMS));
      items.addAll(page.items());
      after = page.next();
    }
    return items;
  }

  List<String> bodies(HistoryQuery query) {
    return history(query).stream().map(HistoryFixture::body).toList();
  }

  /** A line for each message that has left the queue. */
  List<String> story(String queue) {
    return history(allOf(queue)).stream()
        .map(item -> body(item) + " " + item.outcome().word() + " by " + item.leftBy())
        .toList();
  }

  JobView run(JobSpec.Action action, String filter, Set<Long> ids, String target) {
    return ended(
        broker.await(operator().start(new JobSpec(action, "jobs", filter, ids, target, 0, 0))));
  }

  JobView purge() {
    return run(JobSpec.Action.DELETE, "", Set.of(), "");
  }

  JobView ended(JobView job) {
    return broker.await(operator().awaitJob(job.id(), -1));
  }

  static String body(HistoryPage.Item item) {
    return String.valueOf(((Body.Text) item.message().body()).text());
  }

  static HistoryQuery allOf(String queue) {
    return new HistoryQuery(queue, "", 0, Long.MAX_VALUE, null);
  }
}
