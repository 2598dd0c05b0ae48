package io.letomq.cli.internal.ldap;

import com.unboundid.ldap.sdk.AggregatePostConnectProcessor;
import com.unboundid.ldap.sdk.FailoverServerSet;
import com.unboundid.ldap.sdk.LDAPConnectionOptions;
import com.unboundid.ldap.sdk.LDAPConnectionPool;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.LDAPURL;
import com.unboundid.ldap.sdk.ServerSet;
import com.unboundid.ldap.sdk.SimpleBindRequest;
import com.unboundid.ldap.sdk.SingleServerSet;
import com.unboundid.ldap.sdk.StartTLSPostConnectProcessor;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.identity.IdentityProvider;
import java.util.ArrayList;
import java.util.List;
import javax.net.SocketFactory;
import javax.net.ssl.SSLSocketFactory;

/** How the directory's servers are reached. */
final class LdapServers {
  private LdapServers() {}

  /** Connects only when it is used, so that a broker starts while its directory is down. */
  static LDAPConnectionPool pool(IdentityProvider ldap, int connections) {
    LDAPConnectionOptions options = new LDAPConnectionOptions();
    options.setConnectTimeoutMillis(ldap.get(LdapSettings.TIMEOUT).intValue());
    options.setResponseTimeoutMillis(ldap.get(LdapSettings.TIMEOUT));
    options.setUseSynchronousMode(true);
    // Even an anonymous bind needs an answer, so a server that accepts and then hangs is passed by.
    var bind =
        new SimpleBindRequest(ldap.get(LdapSettings.BIND_DN), ldap.get(LdapSettings.BIND_PASSWORD));
    SSLSocketFactory tls = new NameCheckingSockets(ldap.tlsSockets());
    try {
      List<ServerSet> servers = new ArrayList<>();
      for (String text : ldap.get(LdapSettings.URLS)) {
        LDAPURL url = new LDAPURL(text);
        boolean secure = url.getScheme().equals("ldaps");
        boolean startsTls =
            !secure
                && ldap.get(LdapSettings.START_TLS)
                    .orElse(!IdentityProvider.isLoopback(url.getHost()));
        servers.add(
            new SingleServerSet(
                url.getHost(),
                url.getPort(),
                secure ? tls : SocketFactory.getDefault(),
                options,
                bind,
                startsTls
                    ? new StartTLSPostConnectProcessor(tls)
                    : new AggregatePostConnectProcessor()));
      }
      FailoverServerSet failover = new FailoverServerSet(servers);
      failover.setReOrderOnFailover(true);
      LDAPConnectionPool pool = new LDAPConnectionPool(failover, bind, 0, connections);
      pool.setRetryFailedOperationsDueToInvalidConnections(true);
      return pool;
    } catch (LDAPException unusable) {
      throw CommandException.usage("Correct security.ldap.urls. " + unusable.getMessage())
          .causedBy(unusable);
    }
  }
}
