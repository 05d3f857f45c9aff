# Writes the files beside it, which hold made-up values: Rscript make.R
visits <- data.frame(
  age = c(34L, NA, 51L, 29L),
  city = factor(c("Paris", "Zürich", NA, "Paris")),
  note = c("up", NA, "down", "up"),
  smokes = c(TRUE, FALSE, NA, TRUE),
  seen = as.Date(c("1970-01-02", "1970-01-04", NA, "1970-01-03")),
  woke = as.POSIXct(c("1970-01-01 06:00", NA, "1970-01-01 12:00", "1970-01-01 18:00"), tz = "UTC"),
  stay = as.difftime(c(1, 2, NA, 0.5), units = "mins"),
  y = c("no", "yes", "no", "yes")
)
visits$scaled <- scale(c(1, 2, 3, 2), scale = FALSE)
visits$pain <- haven::labelled_spss(c(1, 2, 9, 1), c(mild = 1, severe = 2, refused = 9), na_values = 9)
saveRDS(visits, "visits.rds")
saveRDS(tibble::as_tibble(visits), "tibble.rds", compress = "xz", version = 2)
counts <- matrix(c(5L, 1L, 7L, 2L, 3L, 9L, 4L, 8L), 2, dimnames = list(c("TP53", "EGFR"), paste0("s", 1:4)))
save(visits, counts, file = "both.RData")
saveRDS(list(1, "a"), "list.rds")
