package io.letomq.console;

import io.letomq.core.management.RetainedPage;
import io.letomq.core.management.RetainedPage.RetainedItem;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The API's routes for where messages go, the settings and grants in force, and MQTT's state. */
final class AdminRoutes {
  private AdminRoutes() {}

  record RouteQuery(@Nullable RoutingType routingType, MessageForms.@Nullable NewMessage message) {
    Message to(String address) {
      Message sample = Json.required(message, "a message, which may be {}").to(address);
      return sample.withHeader(
          sample.header().withDestination(Destination.of(address, routingType)));
    }
  }

  record RetainedView(String topic, String publisher, String version, MessageView message) {
    static RetainedView of(RetainedItem item) {
      return new RetainedView(
          item.topic(), item.publisher(), item.version(), MessageView.of(item.message(), 0));
    }
  }

  record RetainedPageView(List<RetainedView> messages, @Nullable String next) {
    static RetainedPageView of(RetainedPage page) {
      return new RetainedPageView(
          page.items().stream().map(RetainedView::of).toList(), page.next());
    }
  }

  record RetainedClearing(@Nullable String topic, @Nullable String version) {}

  static void addTo(Api api) {
    api.post(
        "/addresses/{name}/route",
        call -> call.broker().route(call.body(RouteQuery.class).to(call.name())));
    api.get("/addresses/{name}/settings", call -> call.broker().addressSettings(call.name()));
    api.get("/queues/{name}/settings", call -> call.broker().queueSettings(call.name()));
    api.get("/grants", call -> call.broker().grants());
    api.get("/mqtt-sessions", call -> call.broker().mqttSessions());
    api.get("/mqtt-sessions/{clientId}", call -> call.broker().mqttSession(call.name()));
    api.delete(
        "/mqtt-sessions/{clientId}",
        call -> call.broker().endMqttSession(call.name(), call.maxMessages()));
    api.get(
        "/retained-messages",
        call ->
            call.show(
                call.broker().retainedMessages(call.filter(), call.after()), RetainedPageView::of));
    // A topic may be longer than a request's line.
    api.post("/retained-messages/clear", AdminRoutes::clearRetained);
  }

  private static CompletableFuture<?> clearRetained(Api.Call call) {
    RetainedClearing asked = call.body(RetainedClearing.class);
    String topic = Json.required(asked.topic(), "a topic");
    String version = Json.required(asked.version(), "the version that the list gave");
    return call.show(call.broker().clearRetained(topic, version), RetainedView::of);
  }
}
