package io.letomq.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.exc.UnrecognizedPropertyException;
import tools.jackson.databind.json.JsonMapper;

/** The bodies of the API's requests and responses. */
final class Json {
  /** Strict, since a mistyped "filter" would otherwise mean every message. */
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .disable(
              DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
              DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .build();

  private Json() {}

  static Response response(int status, Object value) {
    return Response.of(status, "application/json", MAPPER.writeValueAsBytes(value));
  }

  /** No body is an empty object. An error never repeats the body, which may hold a password. */
  static <T> T read(Request request, Class<T> type) {
    try {
      return required(
          MAPPER.readValue(
              request.body().length == 0 ? "{}".getBytes(UTF_8) : request.body(), type),
          "a JSON object");
    } catch (UnrecognizedPropertyException unknown) {
      throw new HttpError(
          400,
          "There is no key '%s' here. Choose from %s."
              .formatted(unknown.getPropertyName(), unknown.getKnownPropertyIds()));
    } catch (JacksonException malformed) {
      String key =
          malformed.getPath().isEmpty()
              ? ""
              : " at '" + malformed.getPath().get(0).getPropertyName() + "'";
      throw new HttpError(
          400, "The body is not the JSON that is expected" + key + ". See /api/openapi.json.");
    }
  }

  static <T> T required(@Nullable T value, String what) {
    if (value == null)
      throw new HttpError(400, "The request needs " + what + ". See /api/openapi.json.");
    return value;
  }
}
