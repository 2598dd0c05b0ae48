package example.schema;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.letomq.core.message.Body;
import io.letomq.core.message.Message;
import io.letomq.core.plugin.ClientInfo;
import io.letomq.core.plugin.Interceptor;
import java.nio.file.Path;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** Refuses messages that do not follow a JSON Schema, and names the schema in those that do. */
public final class JsonSchemaInterceptor implements Interceptor {
  private final JsonMapper json = new JsonMapper();
  private Schema schema;
  private String name;

  @Override
  public void configure(Map<String, String> properties) {
    if (!properties.containsKey("schema"))
      throw new IllegalArgumentException("Set the property 'schema' to the schema's file.");
    Path file = Path.of(properties.get("schema"));
    name = file.getFileName().toString();
    schema =
        SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
            .getSchema(json.readTree(file));
    schema.initializeValidators();
  }

  @Override
  public Verdict send(ClientInfo sender, Message message) {
    if (message.largeBody() != null)
      return Verdict.refuse("The message is too large to be checked. Keep it under 1 MiB.");
    JsonNode document;
    try {
      document = parse(message.body());
    } catch (JacksonException malformed) {
      return Verdict.refuse("The body is not JSON: " + malformed.getOriginalMessage());
    }
    if (document.isMissingNode()) return Verdict.refuse("The body must be JSON, as text or bytes.");
    var errors = schema.validate(document);
    return errors.isEmpty()
        ? Verdict.accept(Map.of("schema", name))
        : Verdict.refuse("The body does not follow " + name + ": " + errors);
  }

  private JsonNode parse(Body body) {
    if (body instanceof Body.Bytes bytes) return json.readTree(bytes.bytes());
    if (body instanceof Body.Text text && text.text() != null) return json.readTree(text.text());
    return MissingNode.getInstance();
  }
}
