"""Sets up the model for one run."""

from autoresearch.core.settings import Settings
from autoresearch.flows.runtime import Runtime, Standing
from autoresearch.model.client import Model


def model_for(settings: Settings, runtime: Runtime, standing: Standing, *, reuse: bool) -> Model:
    cap, setting = max(settings.max_cost - runtime.spent, 0), "max_cost"
    if standing.allowance < cap:
        cap, setting = max(standing.allowance, 0), "max_cost_per_pull_request"
    return Model(
        settings.model.but(prices=None) if runtime.list_prices else settings.model,
        runtime.access,
        cap=cap,
        cap_setting=setting,
        store=runtime.shelf or (runtime.cache / "answers" if runtime.lasting else None),
        reuse=reuse,
        interrupt=runtime.interrupt,
        barred=standing.barred,
        charge=lambda dollars: runtime.charge(dollars, standing.for_fork),
    )
