package io.letomq.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Wait;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A script's view of the API. Bodies are JSON in which ` stands for the double quote. */
public record ApiClient(BrokerProcess broker, String user, String password) {
  static final String VIEWERS =
      "security-settings: [{match: activemq.management, permissions: {manage: [admin], view: [viewer]}}]\n";

  public ApiClient(BrokerProcess broker) {
    this(broker, BrokerProcess.USER, BrokerProcess.PASSWORD);
  }

  static String encoded(String name) {
    return URLEncoder.encode(name, UTF_8).replace("+", "%20");
  }

  HttpResponse<String> attempt(String method, String path, String body, String... headers)
      throws Exception {
    HttpRequest.Builder request =
        broker
            .request("/api" + path)
            .method(method, HttpRequest.BodyPublishers.ofString(body.replace('`', '"')))
            .header(
                "Authorization",
                "Basic "
                    + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
    return broker.send(headers.length == 0 ? request : request.headers(headers));
  }

  public JsonNode call(String method, String path, String body) throws Exception {
    HttpResponse<String> response = attempt(method, path, body);
    assertThat(response.statusCode()).as(response.body()).isBetween(200, 202);
    return JsonMapper.shared().readTree(response.body());
  }

  public JsonNode get(String path) throws Exception {
    return call("GET", path, "");
  }

  long depth(String queue) throws Exception {
    return get("/queues/" + encoded(queue)).path("depth").asLong();
  }

  /** Sends texts "m0", "m1"..., each with its number as the property n. */
  void fill(String queue, int count) throws JMSException {
    try (Connection connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      MessageProducer producer = session.createProducer(session.createQueue(queue));
      for (int n = 0; n < count; n++) {
        Message message = session.createTextMessage("m" + n);
        message.setIntProperty("n", n);
        producer.send(message);
      }
      session.commit();
    }
  }

  /** Makes dead letters of a queue's messages, given max-delivery-attempts: 1. */
  void poison(String queue) throws Exception {
    try (Connection connection = broker.connect(Client.CORE)) {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
      for (long left = depth(queue); left > 0; left--)
        assertThat(consumer.receive(Wait.PATIENCE.toMillis())).isNotNull();
      session.rollback();
      Wait.until("the dead letters", () -> depth(queue) == 0);
    }
  }

  /** Browses the whole queue, a page at a time. */
  List<String> texts(String queue, String filter) throws Exception {
    List<String> texts = new ArrayList<>();
    for (String after = ""; after != null; ) {
      JsonNode page =
          get(
              "/queues/"
                  + encoded(queue)
                  + "/messages?limit=200&filter="
                  + encoded(filter)
                  + "&after="
                  + after);
      page.path("messages").forEach(message -> texts.add(message.at("/body/text").asString()));
      after = page.path("next").stringValue();
    }
    return texts;
  }
}
