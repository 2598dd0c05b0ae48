<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.letomq</groupId>
    <artifactId>leto</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>leto-console</artifactId>
  <description>Everything served over HTTP.</description>

  <dependencies>
    <dependency>
      <groupId>io.letomq</groupId>
      <artifactId>leto-broker-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.letomq</groupId>
      <artifactId>leto-transport</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-http</artifactId>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
    </dependency>
    <!-- Assets names this version too. -->
    <dependency>
      <groupId>org.webjars.npm</groupId>
      <artifactId>uplot</artifactId>
      <version>1.6.30</version>
    </dependency>
    <dependency>
      <groupId>io.letomq</groupId>
      <artifactId>leto-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
