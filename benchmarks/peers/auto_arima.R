# R's auto.arima on logs with drivers lagged two months, which then stay at their last value.
# Usage: Rscript auto_arima.R TABLE JOBS OUT seasonal|plain
suppressMessages(library(forecast))
args <- commandArgs(trailingOnly = TRUE)
table <- read.csv(args[1], check.names = FALSE)
jobs <- read.csv(args[2])
lag <- 2
horizon <- 12

forecast_job <- function(target, origin, drivers) {
  known <- table[table$month <= origin, ]
  n <- nrow(known)
  x <- log(as.matrix(known[, strsplit(drivers, " ")[[1]]]))
  y <- ts(log(known[[target]])[(lag + 1):n], frequency = 12)
  fit <- auto.arima(y, xreg = x[1:(n - lag), ], seasonal = args[4] == "seasonal")
  path <- forecast(fit, xreg = x[pmin(n - lag + 1:horizon, n), ], level = c(80, 95))
  data.frame(
    target, origin, horizon = 1:horizon, forecast = exp(as.numeric(path$mean)),
    lo80 = exp(as.numeric(path$lower[, 1])), hi80 = exp(as.numeric(path$upper[, 1])),
    lo95 = exp(as.numeric(path$lower[, 2])), hi95 = exp(as.numeric(path$upper[, 2]))
  )
}

rows <- Map(forecast_job, jobs$target, jobs$origin, jobs$drivers)
write.csv(do.call(rbind, rows), args[3], row.names = FALSE)
