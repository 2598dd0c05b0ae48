package example;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.transaction.annotation.Transactional;

/**
 * Books each payment and announces it, once. Spring commits the database's transaction and then
 * settles the message. After a crash between the two, acknowledge() answers false.
 */
@SpringBootApplication
public class Payments {
  private final JdbcClient jdbc;

  public Payments(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  public static void main(String[] arguments) {
    SpringApplication.run(Payments.class, arguments);
  }

  @JmsListener(destination = "payments")
  @Transactional
  public void book(String payment, @Header("_LETO_RECEIPT") String receipt) {
    if (jdbc.sql("select leto.acknowledge(?)").param(receipt).query(Boolean.class).single()) {
      jdbc.sql("select leto.send('payments.booked', ?)").param(payment).query().singleValue();
      jdbc.sql("insert into bookings (payment) values (?::jsonb)").param(payment).update();
    }
  }
}
