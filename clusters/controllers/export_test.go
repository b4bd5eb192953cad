package controllers

// Plan is the planner, which users reach only through a trial.
var Plan = plan
