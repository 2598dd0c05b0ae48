package io.letomq.core.management;

import java.util.List;

/** What one entry of {@code security-settings} permits one role. */
public record GrantView(String role, String match, List<String> permissions) {}
