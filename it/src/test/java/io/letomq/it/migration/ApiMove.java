package io.letomq.it.migration;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Wait;
import io.letomq.it.operations.ApiClient;
import io.letomq.testkit.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A live move that is asked for over HTTP, which spares a test the command's JVM. */
record ApiMove(ApiClient api, long id) {
  static ApiMove start(BrokerProcess broker, TestDatabase target) throws Exception {
    return start(
        broker, Map.of("to", target.url(), "user", target.user(), "password", target.password()));
  }

  static ApiMove start(BrokerProcess broker, Path journal) throws Exception {
    return start(broker, Map.of("to", journal.toString()));
  }

  private static ApiMove start(BrokerProcess broker, Map<String, String> request) throws Exception {
    ApiClient api = new ApiClient(broker);
    String body = JsonMapper.shared().writeValueAsString(request);
    return new ApiMove(api, api.call("POST", "/store/migrate", body).path("id").asLong());
  }

  /** A transaction that keeps a move from that database waiting at the start of its switch. */
  static Connection openSend(TestDatabase source) throws SQLException {
    Connection application = source.connect();
    application.setAutoCommit(false);
    application.createStatement().execute("select leto.send('orders', 'open')");
    return application;
  }

  ApiMove awaitSwitching() {
    Wait.until("the switch", () -> view().path("stage").asString().equals("Switching"));
    return this;
  }

  boolean hasEnded() throws Exception {
    return !view().path("state").asString().equals("RUNNING");
  }

  /** Waits for the end. Empty if the broker has moved. */
  String problem() throws Exception {
    Wait.until("the move's end", this::hasEnded);
    return view().path("problem").asString();
  }

  private JsonNode view() throws Exception {
    return api.get("/store/transfers/" + id);
  }
}
