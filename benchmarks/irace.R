# Runs irace for tuning.py, which answers each line "run ..." with that run's cost.
arguments <- commandArgs(TRUE)
answers <- file("stdin", open = "r")

ask <- function(experiment, scenario) {
  values <- unlist(experiment$configuration)
  cat("run", experiment$instance, experiment$seed, paste0(names(values), "=", values), "\n")
  flush(stdout())
  list(cost = as.numeric(readLines(answers, 1)))
}

elites <- irace::irace(list(
  parameters = irace::readParameters("parameters.txt"),
  configurationsFile = "start.txt",
  instances = scan("instances.txt", quiet = TRUE),
  targetRunner = ask,
  maxExperiments = as.integer(arguments[1]),
  seed = as.integer(arguments[2]),
  firstTest = as.integer(arguments[3]),
  mu = as.integer(arguments[3]),
  logFile = "",
  quiet = TRUE
))
best <- unlist(irace::removeConfigurationsMetaData(elites[1, ]))
cat("best", paste0(names(best), "=", best), "\n")
