"""A build of two modules, for Maven and for Gradle. It runs offline, on Debian's libraries."""

SOURCE, TEST = "core/src/main/java/calc/Calc.java", "core/src/test/java/calc/CalcTest.java"
CLASS = "package {};\nimport org.junit.*;\npublic class {} {{\n{}}}\n"
DELETED = "  @Test public void isDeleted() { Assert.assertTrue(true); }\n"
SOURCES = {
    SOURCE: "package calc;\npublic class Calc { public static int add(int a, int b) { return a + b; } }\n",
    TEST: CLASS.format(
        "calc",
        "CalcTest",
        f"  @Test public void isOld() {{ Assert.fail(); }}\n{DELETED}"
        "  @Test public void isIgnored() { Assert.assertFalse(false); }\n",
    ),
    # Its module comes after one with a failing test.
    "app/src/test/java/app/AppTest.java": CLASS.format(
        "app", "AppTest", "  @Test public void adds() { Assert.assertEquals(3, calc.Calc.add(1, 2)); }\n"
    ),
}
DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
POM = "<project><modelVersion>4.0.0</modelVersion><artifactId>{}</artifactId>{}</project>"
PARENT = "<parent><groupId>calc</groupId><artifactId>all</artifactId><version>1</version></parent>"
PLUGINS = {"resources": "3.3.0", "compiler": "3.10.1", "surefire": "2.22.3"}
STALE = '<testsuite><testcase classname="calc.GoneTest" name="isStale"><failure/></testcase></testsuite>'
MAVEN = {
    ".mvn/maven.config": "--offline\n-Dmaven.repo.local=/usr/share/maven-repo\n",
    ".mvn/jvm.config": "-XX:TieredStopAtLevel=1",
    "pom.xml": POM.format(
        "all",
        "<groupId>calc</groupId><version>1</version><packaging>pom</packaging>"
        "<modules><module>core</module><module>app</module></modules><properties>"
        "<maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target>"
        f"</properties><dependencies>{DEPENDENCY.format('junit', 'junit', '4.x')}</dependencies><build><plugins>"
        + "".join(
            f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"
            for name, version in PLUGINS.items()
        )
        + "</plugins></build>",
    ),
    "core/pom.xml": POM.format("core", PARENT),
    "app/pom.xml": POM.format(
        "app", f"{PARENT}<dependencies>{DEPENDENCY.format('calc', 'core', 1)}</dependencies>"
    ),
    "core/target/surefire-reports/TEST-calc.GoneTest.xml": STALE,
    # As when it cannot download its version.
    "mvnw": "exit 1\n",
}
GRADLE = {
    "settings.gradle": "include 'core', 'app'\n",
    "gradle.properties": "org.gradle.caching=true\n",
    "build.gradle": """subprojects {
  apply plugin: 'java'
  dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
}
""",
    "core/build.gradle": "",
    "app/build.gradle": "dependencies { implementation project(':core') }\n",
}
