package io.letomq.console;

import static io.letomq.console.Response.redirect;

import io.letomq.core.security.LoginAnswer;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The pages that send a browser to its {@link SingleSignOn}, and take it back. */
record SignOnRoutes(SingleSignOn signOn, HttpLogins logins, Cookies cookies) {
  private static final String COOKIE = "leto-sign-on";
  private static final Duration TIME_TO_LOG_IN = Duration.ofMinutes(10);

  static void addTo(Routes routes, Site.Context context, HttpLogins logins) {
    SingleSignOn signOn = context.signOn();
    routes.page(
        "/login/methods", request -> Json.response(200, Map.of("singleSignOn", signOn != null)));
    if (signOn == null) return;
    SignOnRoutes pages = new SignOnRoutes(signOn, logins, new Cookies(context.secure()));
    routes.add("GET", "/login/oidc", pages::begin);
    routes.add("GET", "/login/callback", pages::finish);
  }

  private CompletableFuture<Response> begin(Request request) {
    return signOn
        .begin(callback(request), request.remoteHost())
        .thenApply(to -> sendAway(request, to))
        .exceptionally(failure -> Response.text(503, LoginAnswer.Unavailable.FOR_THE_CLIENT));
  }

  private Response sendAway(Request request, SingleSignOn.Redirect to) {
    // A strict cookie would not come back with a browser that another site sends.
    return redirect(to.location().toString())
        .with(cookies.header(request, COOKIE, to.secrets(), TIME_TO_LOG_IN, "SameSite=Lax"));
  }

  private CompletableFuture<Response> finish(Request request) {
    return signOn
        .finish(
            callback(request),
            Cookies.value(request, COOKIE),
            request.parameter("state"),
            request.parameter("code"),
            request.remoteHost())
        .thenApplyAsync(
            answer -> {
              if (answer instanceof LoginAnswer.Accepted login)
                return redirect("../").with(logins.openSignedOn(request, login, apiPath(request)));
              return answer instanceof LoginAnswer.Unavailable
                  ? Response.text(503, LoginAnswer.Unavailable.FOR_THE_CLIENT)
                  : Response.text(
                      403,
                      "The login was refused. Open the console and try again. The broker's log has the reason.");
            },
            request.executor());
  }

  private URI callback(Request request) {
    String scheme = cookies.secure() ? "https://" : "http://";
    String console = signOn.consoleUrl().orElse(scheme + request.headers().get("host", ""));
    return URI.create(console.replaceFirst("/$", "") + "/login/callback");
  }

  private String apiPath(Request request) {
    return callback(request).resolve("../api").getRawPath();
  }
}
