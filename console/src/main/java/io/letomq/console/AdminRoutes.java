package io.letomq.console;

import io.letomq.core.management.MessagePage;
import io.letomq.core.management.RetainedPage;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import java.util.List;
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
    static RetainedView of(RetainedPage.Item item) {
      return new RetainedView(
          item.topic(),
          item.publisher(),
          item.version(),
          MessageView.of(new MessagePage.Item(item.message(), 0)));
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
    api.add(
        "POST",
        "/addresses/{name}/route",
        call -> call.broker().route(call.body(RouteQuery.class).to(call.name())));
    api.add(
        "GET", "/addresses/{name}/settings", call -> call.broker().addressSettings(call.name()));
    api.add("GET", "/queues/{name}/settings", call -> call.broker().queueSettings(call.name()));
    api.add("GET", "/grants", call -> call.broker().grants());
    api.add("GET", "/mqtt-sessions", call -> call.broker().mqttSessions());
    api.add("GET", "/mqtt-sessions/{clientId}", call -> call.broker().mqttSession(call.name()));
    api.add(
        "DELETE",
        "/mqtt-sessions/{clientId}",
        call -> call.broker().endMqttSession(call.name(), call.maxMessages()));
    api.add(
        "GET",
        "/retained-messages",
        call ->
            call.broker()
                .retainedMessages(
                    call.request().parameter("filter"), call.request().parameter("after"))
                .thenApplyAsync(RetainedPageView::of, call.request().executor()));
    // A topic may be longer than a request's line.
    api.add(
        "POST",
        "/retained-messages/clear",
        call -> {
          RetainedClearing asked = call.body(RetainedClearing.class);
          return call.broker()
              .clearRetained(
                  Json.required(asked.topic(), "a topic"),
                  Json.required(asked.version(), "the version that the list gave"))
              .thenApplyAsync(RetainedView::of, call.request().executor());
        });
  }
}
