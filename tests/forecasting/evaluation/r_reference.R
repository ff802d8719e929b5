# Makes r_reference.json: synthetic inputs, and what R's tests and regressions say about them.
#   Rscript tests/forecasting/evaluation/r_reference.R > tests/forecasting/evaluation/r_reference.json
suppressMessages({library(forecast); library(urca); library(jsonlite)})
set.seed(1)

n <- 60
overlapping <- function(scale) scale * as.numeric(arima.sim(list(ma = c(0.7, 0.4)), n))
actual <- round(500 + cumsum(rnorm(n, 0, 12)), 1)
shared <- overlapping(5)
a <- round(actual + shared + overlapping(6), 1)
b <- round(actual + shared + overlapping(8) + 2, 1)
ea <- actual - a
eb <- actual - b

result <- function(test) list(statistic = unname(test$statistic), p = test$p.value)
hln <- list()
for (h in c(1, 2, 4, 12)) for (loss in c("squared", "absolute", "percentage")) {
  scale <- if (loss == "percentage") actual else 1
  test <- dm.test(ea / scale, eb / scale, h = h, power = if (loss == "squared") 2 else 1)
  stopifnot(test$parameter[1] == h)
  hln[[length(hln) + 1]] <- c(list(horizon = h, loss = loss), result(test))
}

# Alternating losses make the usual variance negative at horizon 2.
alternating <- round(rep(c(1, 3), 10) + runif(20), 2)
bartlett <- c(list(errors = alternating),
              result(dm.test(alternating, rep(2, 20), h = 2, varestimator = "bartlett")))

# dm.test sees only a difference of losses, so the two parts of d stand in for them.
d <- ea * (ea - eb)
encompassing <- result(dm.test(pmax(d, 0), pmax(-d, 0), "greater", h = 3, power = 1))

# Whole numbers give ties and zeros.
tied <- list(a = round(ea / 4), b = round(eb / 4))
signed_rank <- function(x, y) {
  wilcox.test(abs(x), abs(y), paired = TRUE, exact = FALSE, correct = FALSE)$p.value
}

p <- c(0.01, 0.04, 0.03, 0.005, 0.6, 0.04)
weight <- 0.5^((n - 1):0 / 24)
regression <- function(formula) unname(coef(summary(lm(formula, weights = weight))))

series <- round(cumsum(arima.sim(list(ar = 0.6), 120)) + 12 * (1:120 > 70), 3)
za <- ur.za(series, model = "intercept", lag = 1)

cat(toJSON(list(
  about = paste("Synthetic. R", getRversion(), "forecast", packageVersion("forecast"),
                "urca", packageVersion("urca")),
  table = list(actual = actual, a = a, b = b),
  hln = hln, bartlett = bartlett, encompassing = encompassing,
  wilcoxon = list(p = signed_rank(ea, eb), tied = tied, tied_p = signed_rank(tied$a, tied$b)),
  holm = list(p = p, adjusted = p.adjust(p, "holm")),
  wls = list(unconstrained = regression(actual ~ a + b),
             constrained = regression(I(actual - b) ~ 0 + I(a - b))),
  unit_roots = list(
    series = series,
    adf = ur.df(series, type = "drift", lags = 1)@teststat[1],
    pp = ur.pp(series, type = "Z-tau", model = "constant", lags = "short")@teststat,
    za = za@teststat, za_break = za@bpoint)
), auto_unbox = TRUE, digits = 13, pretty = TRUE), "\n")
