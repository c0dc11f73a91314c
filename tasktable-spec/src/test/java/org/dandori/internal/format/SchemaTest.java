package org.dandori.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.dandori.internal.format.document.DocumentTable;
import org.dandori.internal.format.table.TaskField;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class SchemaTest {
    private static JsonNode tree;
    private static Schema schema;

    @BeforeAll
    static void load() throws IOException {
        tree = new ObjectMapper()
                .readTree(SchemaTest.class.getResource("/tasktable.schema.json").openStream());
        schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(tree);
    }

    private static void both(boolean accept, String table) {
        String json = table.replace('\'', '"');
        assertThat(schema.validate(json, InputFormat.JSON).isEmpty())
                .as("schema: %s", json)
                .isEqualTo(accept);
        assertThat(catchThrowable(() -> Tables.READER.parse(json, "t.json")) == null)
                .as("reader: %s", json)
                .isEqualTo(accept);
    }

    @Test
    void namesTheReadersFields() throws IOException {
        assertThat(tree.at("/$defs/task/properties").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(TaskField.keys());
        assertThat(tree.at("/$defs/table/properties").fieldNames()).toIterable().containsAll(DocumentTable.KEYS);
        String manual = Files.readString(Path.of(System.getProperty("dandori.root"), "docs/reference/task-table.md"));
        assertThat(TaskField.keys()).allMatch(key -> manual.contains("`" + key + "`"));
    }

    @Test
    void agreesWithTheReaderOnFields() {
        for (String field : List.of(
                "'id':7",
                "'after':[]",
                "'order':-1.5",
                "'work':0",
                "'secondsOn':{'n':'1h30m','m':2}",
                "'kind':'k'",
                "'cpus':2",
                "'gpus':0",
                "'memory':'2 GiB'",
                "'memory':1048576",
                "'memoryWeight':0.5",
                "'exclusive':true",
                "'requires':{'os':'linux','labels':['a']}",
                "'env':{'A':1,'TOKEN':null}",
                "'env':['A=1']",
                "'dir':'d'",
                "'shell':'bash'",
                "'setup':'s'",
                "'timeout':'1:00:00'",
                "'timeout':'none'",
                "'retries':1",
                "'migrate':'snapshot','checkpointEvery':60",
                "'repeatable':false",
                "'ranks':2",
                "'inputs':'a'",
                "'outputs':['b']",
                "'each':{'n':{'range':'1-2'}},'cpus':'{n}'")) {
            String table = "{'tasks':[{'run':'x'," + field + "}]}";
            both(true, table);
            both(
                    true,
                    Tables.json(Tables.READER
                            .parse(table.replace('\'', '"'), "t.json")
                            .table()));
        }
        for (String field : List.of(
                "'id':''",
                "'colour':1",
                "'work':-1",
                "'cpus':0",
                "'cpus':1.5",
                "'gpus':'many'",
                "'memory':2048",
                "'memory':'2'",
                "'memory':'2X'",
                "'exclusive':'maybe'",
                "'requires':{'cpu':'x'}",
                "'env':{'A=':1}",
                "'timeout':'soon'",
                "'retries':-1",
                "'migrate':'often'",
                "'ranks':0",
                "'inputs':[['a']]",
                "'each':{'n':[]}",
                "'each':{'n':{'range':'1-2','glob':'*'}}",
                "'each':{'1':[1]}")) {
            both(false, "{'tasks':[{'run':'x'," + field + "}]}");
        }
    }

    @Test
    void agreesWithTheReaderOnTables() {
        both(true, "[{'run':['x','']}]");
        both(true, "{'$schema':'s','x-a':1,'defaults':{'run':'x'},'tasks':[{}],'files':{'f':{'size':1,'on':'n'}}}");
        for (String table : List.of(
                "{}",
                "[]",
                "[{}]",
                "[{'run':[]}]",
                "{'tasks':[{'id':'a'}]}",
                "{'tasktable':2,'tasks':[{'run':'x'}]}",
                "{'other':1,'tasks':[{'run':'x'}]}",
                "{'tasks':[{'run':'x'}],'files':{'f':{'sise':1}}}")) {
            both(false, table);
        }
    }
}
