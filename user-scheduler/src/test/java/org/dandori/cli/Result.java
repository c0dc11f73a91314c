package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;

/** What a command did. */
public record Result(List<String> arguments, int status, String out, String err) {
    public Result succeeded() {
        return exited(0);
    }

    public Result exited(int expected) {
        assertThat(status).as("%s%nout: %s%nerr: %s", arguments, out, err).isEqualTo(expected);
        return this;
    }

    /** Standard output without its line break: a job's id, or an invite. */
    public String line() {
        return out.strip();
    }

    public JsonNode json() {
        try {
            return new ObjectMapper().readTree(out);
        } catch (JsonProcessingException e) {
            throw new AssertionError("not JSON: " + this, e);
        }
    }
}
