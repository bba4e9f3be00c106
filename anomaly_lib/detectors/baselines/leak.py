"""PSO-SVDD that tunes on the test labels. It exists only to measure what that leak is worth."""

import numpy as np

from anomaly_lib.detectors.svdd.fitness import Judge
from anomaly_lib.detectors.svdd.pso_svdd import PSOSVDD
from anomaly_lib.detectors.svdd.trial import Trial
from anomaly_lib.metrics import auc_roc


class LabelTunedSVDD(PSOSVDD):
    """It seeks the best test accuracy when the sphere is the threshold, and else the best AUC."""

    def peek(self, test: np.ndarray, labels: np.ndarray) -> None:
        def fitness(rows: np.ndarray, rng: np.random.Generator) -> Judge:
            trial = Trial(rows, self._project(test))

            def judge(sigma: np.ndarray, nu: np.ndarray) -> np.ndarray:
                margins = trial(sigma, nu).margins
                if self.false_alarm_rate is None:
                    return ((margins > 0) != labels).mean(axis=1)
                return np.array([1 - auc_roc(labels, scores) for scores in margins])

            return judge

        self.fitness = fitness
