package io.letomq.cli.internal.oidc;

import io.letomq.cli.internal.identity.IdentityProvider;
import io.letomq.core.settings.Quantities;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import java.net.URI;
import java.util.List;

/** The settings under {@code security.oidc}. */
public final class OidcSettings {
  public static final Setting<String> ISSUER =
      Setting.of(
          "issuer",
          "",
          "The issuer's URL, exactly as its tokens give it. Its discovery document names the keys.",
          text -> text.isEmpty() ? text : secureUrl(text).toString());
  public static final Setting<String> AUDIENCE =
      Setting.text("audience", "", "What a token's aud must hold, to be meant for this broker.");
  public static final Setting<String> USER_CLAIM =
      Setting.text("user-claim", "sub", "The claim that names the user.");
  public static final Setting<String> ROLES_CLAIM =
      Setting.text(
          "roles-claim",
          "roles",
          "The claim that lists the roles. A dotted path reaches into an object.");
  public static final Setting<String> CA = IdentityProvider.CA;
  public static final Setting<String> CLIENT_ID =
      Setting.text("client-id", "", "The console's name at the issuer. By default it is audience.");
  public static final Setting<String> CLIENT_SECRET =
      Setting.secret("client-secret", "The console's secret, if the issuer gave it one.");
  public static final Setting<List<String>> SCOPES =
      Setting.of(
          "scopes", "profile", "What the console asks for besides openid.", Quantities::names);
  public static final Setting<String> CONSOLE_URL =
      Setting.of(
          "console-url",
          "",
          "Where browsers reach the console, if a proxy changes the scheme, the host or the path.",
          text -> text.isEmpty() ? text : secureUrl(text).toString());

  private OidcSettings() {}

  /**
   * Checks what no single value shows.
   *
   * @throws IllegalArgumentException with the cause and the remedy
   */
  public static void validate(Settings oidc) {
    if (oidc.get(ISSUER).isEmpty() || oidc.get(AUDIENCE).isBlank())
      throw new IllegalArgumentException("oidc needs issuer and audience. Add what is missing");
  }

  /** Whoever could change what comes from such a URL could log in as anyone. */
  static URI secureUrl(String text) {
    URI url = URI.create(text.strip());
    String host = url.getHost();
    if (host != null
        && ("https".equalsIgnoreCase(url.getScheme())
            || ("http".equalsIgnoreCase(url.getScheme()) && IdentityProvider.isLoopback(host))))
      return url;
    throw new IllegalArgumentException("expected an https URL; plain http is only for loopback");
  }
}
