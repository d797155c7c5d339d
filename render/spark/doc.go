// Package spark runs Weir's plans on Apache Spark 4.1.
//
// Spark cannot express every plan, so [Target] first narrows an optimizer to
// those that it can. [NewScript] then writes the winner as SQL whose settings
// and hints leave Spark no choice of join order, build side, broadcast or
// shuffle keys:
//
//	o := weir.New(settings.Default())
//	err := spark.Target(o)
//	result, err := o.Optimize(ctx, query)
//	script, err := spark.NewScript(result.Plan, nil)
//	fmt.Print(script)
//
// Spark adds any shuffle that it cannot prove needless, so the answer never
// depends on a hint. Wherever Spark will depart from the plan, the script's
// Notes say so.
package spark
