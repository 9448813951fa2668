package cli

import "github.com/spf13/cobra"

// Tree returns an edition's commands, to be described and not run.
func Tree(edition Edition) *cobra.Command {
	root := (&app{edition: edition}).root()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	return root
}
