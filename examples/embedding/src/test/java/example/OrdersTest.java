package example;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.letomq.embedded.junit.LetoExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

@SpringBootTest
@DirtiesContext
class OrdersTest {
  @RegisterExtension static final LetoExtension BROKER = new LetoExtension();

  @DynamicPropertySource
  static void useTheBroker(DynamicPropertyRegistry properties) {
    properties.add("broker.url", () -> "amqp://127.0.0.1:" + BROKER.port());
  }

  @Test
  void anOrderReachesTheKitchen(@Autowired JmsTemplate jms, @Autowired JdbcTemplate database) {
    jms.convertAndSend("orders", "two pizzas");
    await()
        .atMost(1, MINUTES)
        .untilAsserted(
            () ->
                assertThat(database.queryForList("select dish from orders", String.class))
                    .containsExactly("two pizzas"));
  }
}
