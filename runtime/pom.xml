<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>tarn</groupId>
    <artifactId>tarn</artifactId>
    <version>0.3.0-SNAPSHOT</version>
  </parent>

  <artifactId>tarn.runtime</artifactId>
  <packaging>pom</packaging>
  <description>What turns the bundles into a node that runs.</description>

  <modules>
    <module>launcher</module>
    <module>roles</module>
    <module>packages</module>
    <module>example</module>
    <module>itests</module>
  </modules>

  <profiles>
    <profile>
      <!-- The benchmark brings in QuestDB and DuckDB, which nothing else needs. -->
      <id>bench</id>
      <modules>
        <module>bench</module>
      </modules>
    </profile>
  </profiles>
</project>
