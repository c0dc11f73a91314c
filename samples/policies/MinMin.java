import java.util.Arrays;
import java.util.Comparator;
import org.dandori.policy.Changes;
import org.dandori.policy.Decision;
import org.dandori.policy.JobView;
import org.dandori.policy.Parameters;
import org.dandori.policy.Policy;
import org.dandori.policy.plan.Problem;
import org.dandori.policy.plan.Schedule;

/** Min-min: again and again, place the ready task that can end soonest. {@code :largest=true} makes it max-min. */
@SuppressWarnings("DefaultPackage")
public final class MinMin implements Policy {
    private final double sign;

    public MinMin(Parameters parameters) {
        sign = parameters.flag("largest", false) ? -1 : 1;
    }

    @Override
    public Decision decide(JobView job) {
        Changes changes = job.changes();
        if (!changes.nodes() && !changes.estimates() && changes.unclaimed().isEmpty()) {
            return Decision.keep();
        }
        Schedule plan = new Schedule(Problem.of(job));
        while (!plan.isComplete()) {
            plan.place(Arrays.stream(plan.ready())
                    .boxed()
                    .min(Comparator.comparingDouble(task -> sign * plan.bestFinish(task)))
                    .orElseThrow());
        }
        return plan.decision();
    }
}
