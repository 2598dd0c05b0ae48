import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.function.UnaryOperator;
import org.apache.activemq.artemis.cli.Artemis;
import org.apache.activemq.artemis.cli.commands.ActionContext;

/** Runs a line of Artemis's commands, and returns what it printed or why it failed. */
public class ArtemisCommand implements UnaryOperator<String> {
  @Override
  public String apply(String line) {
    var printed = new ByteArrayOutputStream();
    var out = new PrintStream(printed, true, StandardCharsets.UTF_8);
    try {
      var context = new ActionContext(InputStream.nullInputStream(), out, out);
      Artemis.internalExecute(false, null, null, null, line.split(" "), context);
    } catch (Exception failure) {
      out.println("Failed: " + failure);
    }
    return printed.toString(StandardCharsets.UTF_8);
  }
}
