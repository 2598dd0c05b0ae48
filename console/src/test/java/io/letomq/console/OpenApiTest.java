package io.letomq.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.management.AddressView;
import io.letomq.core.management.ConnectionView;
import io.letomq.core.management.ConsumerView;
import io.letomq.core.management.DeadLetters;
import io.letomq.core.management.Distribution;
import io.letomq.core.management.DivertView;
import io.letomq.core.management.ForgottenMemberView;
import io.letomq.core.management.GrantView;
import io.letomq.core.management.JobView;
import io.letomq.core.management.LinkView;
import io.letomq.core.management.MemberView;
import io.letomq.core.management.MqttSessionView;
import io.letomq.core.management.Overview;
import io.letomq.core.management.PreparedView;
import io.letomq.core.management.QueueView;
import io.letomq.core.management.RouteStep;
import io.letomq.core.management.Sample;
import io.letomq.core.management.SettingView;
import io.letomq.core.management.StoreView;
import io.letomq.core.settings.Settings;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The description must say what the routes do. */
class OpenApiTest {
  private final JsonNode description = JsonMapper.shared().readTree(Assets.openApi().body());

  @Test
  void itHasExactlyTheRoutesOfTheApi() {
    List<String> described = new ArrayList<>();
    description
        .path("paths")
        .forEachEntry(
            (path, methods) ->
                methods
                    .propertyNames()
                    .forEach(
                        method -> described.add(method.toUpperCase(Locale.ROOT) + " " + path)));
    Routes routes =
        new Site(new Site.Context(null, null, null, null, null, Settings.NONE, false, List::of))
            .guarded();
    List<String> served = new ArrayList<>();
    routes.byPath.forEach(
        (path, byMethod) -> {
          if (!path.get(0).equals("api")) return;
          for (String method : byMethod.keySet())
            served.add(method + " /" + String.join("/", path));
        });
    assertThat(described).containsExactlyInAnyOrderElementsOf(served);
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        Overview.class,
        StoreView.class,
        MemberView.class,
        ForgottenMemberView.class,
        LinkView.class,
        Distribution.class,
        Sample.class,
        QueueView.class,
        AddressView.class,
        ConnectionView.class,
        ConsumerView.class,
        DivertView.class,
        RouteStep.class,
        SettingView.class,
        GrantView.class,
        MqttSessionView.class,
        MqttSessionView.MqttSessionDetail.class,
        MqttSessionView.MqttSubscription.class,
        AdminRoutes.RouteQuery.class,
        AdminRoutes.RetainedView.class,
        AdminRoutes.RetainedPageView.class,
        AdminRoutes.RetainedClearing.class,
        PreparedView.class,
        JobView.class,
        DeadLetters.class,
        DeadLetters.Group.class,
        MessageView.class,
        MessageView.PageView.class,
        MessageView.HeldView.class,
        MessageView.BodyView.class,
        StoreTransfers.TransferView.class,
        StoreTransfers.NewMigration.class,
        Api.NodeView.class,
        Api.SessionView.class,
        UserDirectory.Entry.class,
        Forms.Login.class,
        Forms.NewUser.class,
        Forms.NewAddress.class,
        Forms.NewQueue.class,
        Forms.QueueUpdate.class,
        Forms.NewDivert.class,
        MessageForms.NewMessage.class,
        MessageForms.Resend.class,
        SearchView.class,
        SearchView.HitView.class,
        Forms.Selection.class,
        Forms.Replay.class,
        HistoryView.class,
        HistoryView.HistoryItem.class
      })
  void eachSchemaHasTheFieldsOfItsRecord(Class<?> type) {
    assertThat(
            description
                .at("/components/schemas/" + type.getSimpleName() + "/properties")
                .propertyNames())
        .containsExactlyElementsOf(
            Stream.of(type.getRecordComponents()).map(RecordComponent::getName).toList());
  }
}
