package io.letomq.console;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpServerTest {
  /** More than the sockets' buffers take. */
  private static final byte[] LARGE = new byte[16 << 20];

  private static HttpServer server;

  @BeforeAll
  static void start() throws IOException {
    Routes routes =
        new Routes()
            .add("GET", "/large", request -> completedFuture(new Response(200, Map.of(), LARGE)))
            .add("GET", "/quick", request -> completedFuture(Response.text(200, "second")))
            .add(
                "GET",
                "/slow",
                request ->
                    supplyAsync(
                        () -> Response.text(200, "first"), delayedExecutor(100, MILLISECONDS)))
            .add(
                "GET",
                "/broken",
                request -> {
                  throw new IllegalStateException("internal detail");
                });
    server = new HttpServer(InetSocketAddress.createUnresolved("127.0.0.1", 0), routes, null);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource({
    "GET /quick?a=b, 200",
    "HEAD /quick, 200",
    "GET /other, 404",
    "POST /quick, 405",
    "GET /%zz, 400",
    "GET /broken, 500"
  })
  void eachRequestGetsItsStatus(String request, int status) throws IOException {
    assertThat(exchange(request + " HTTP/1.1\r\nConnection: close\r\n\r\n"))
        .startsWith("HTTP/1.1 " + status)
        .doesNotContain("internal detail");
  }

  @Test
  void pipelinedRequestsAreAnsweredInOrder() throws IOException {
    assertThat(
            exchange("GET /slow HTTP/1.1\r\n\r\nGET /quick HTTP/1.1\r\nConnection: close\r\n\r\n"))
        .containsSubsequence("first", "second");
  }

  @Test
  void onlySoManyLargeAnswersWaitForClientsThatDoNotRead() throws IOException {
    List<Socket> idlers = new ArrayList<>();
    try {
      for (int i = 0; i < 9; i++) {
        Socket socket = new Socket("127.0.0.1", server.address().getPort());
        idlers.add(socket);
        socket.setSoTimeout(60_000);
        socket
            .getOutputStream()
            .write("GET /large HTTP/1.1\r\nConnection: close\r\n\r\n".getBytes(ISO_8859_1));
        assertThat(socket.getInputStream().read()).isEqualTo('H');
      }
      assertThat(exchange("GET /quick HTTP/1.1\r\nConnection: close\r\n\r\n")).contains("second");
      assertThat(idlers.get(0).getInputStream().readAllBytes().length).isLessThan(LARGE.length);
      assertThat(idlers.get(1).getInputStream().readAllBytes().length).isGreaterThan(LARGE.length);
    } finally {
      for (Socket socket : idlers) socket.close();
    }
  }

  private static String exchange(String request) throws IOException {
    try (Socket socket = new Socket("127.0.0.1", server.address().getPort())) {
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write(request.getBytes(ISO_8859_1));
      return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
    }
  }
}
