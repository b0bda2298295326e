(** * No statement is true for want of a game that meets its hypotheses

    Written by [python -m boundlab.proving.coq]. Do not edit. *)

Require Import List.
From Boundlab Require Export Witness.
Import ListNotations.

Lemma follow_the_leader_domain : satisfiable follow_the_leader_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat advice zeros); witness. Qed.

Lemma follow_the_leader_mistakes_domain : satisfiable follow_the_leader_mistakes_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat advice zeros); witness. Qed.

Lemma majority_vote_domain : satisfiable majority_vote_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat advice zeros); witness. Qed.

Lemma halving_domain : satisfiable halving_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat advice zeros); witness. Qed.

Lemma halving_perfect_domain : satisfiable halving_perfect_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat advice zeros); witness. Qed.

Lemma weighted_majority_domain : satisfiable weighted_majority_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat (1 / 2) advice zeros); witness. Qed.

Lemma weighted_majority_half_domain : satisfiable weighted_majority_half_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat (1 / 2) advice zeros); witness. Qed.

Lemma weighted_majority_refined_domain : satisfiable weighted_majority_refined_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat (1 / 2) advice zeros); witness. Qed.

Lemma randomized_weighted_majority_domain : satisfiable randomized_weighted_majority_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat (1 / 2) advice zeros); witness. Qed.

Lemma randomized_weighted_majority_final_weight_domain : satisfiable randomized_weighted_majority_final_weight_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat (1 / 2) advice zeros); witness. Qed.

Lemma randomized_weighted_majority_tuned_domain : satisfiable randomized_weighted_majority_tuned_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat (1 / (1 + sqrt (2 * ln (INR 2) / (1 / 2)))) (1 / 2)
  advice zeros); witness. Qed.

Lemma hedge_domain : satisfiable hedge_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat (1 / 2) advice zeros); witness. Qed.

Lemma hedge_tuned_domain : satisfiable hedge_tuned_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat (sqrt (8 * ln (INR 2) / INR 3)) advice zeros);
  witness. Qed.

Lemma hedge_small_loss_domain : satisfiable hedge_small_loss_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat (1 / 2) advice zeros); witness. Qed.

Lemma hedge_small_loss_tuned_domain : satisfiable hedge_small_loss_tuned_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat (ln (1 + sqrt (2 * ln (INR 2) / (1 / 2)))) (1 / 2)
  advice zeros); witness. Qed.

Lemma hedge_rates_domain : satisfiable hedge_rates_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat (fun _ => 1) advice zeros); witness. Qed.

Lemma hedge_prior_domain : satisfiable hedge_prior_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat (1 / 2) advice zeros (uniform 2) O); witness. Qed.

Lemma hedge_kl_domain : satisfiable hedge_kl_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat (1 / 2) advice zeros (uniform 2) (uniform 2));
  witness. Qed.

Lemma hedge_range_domain : satisfiable hedge_range_statement.
Proof. intros H. apply (H 2%nat 3%nat (1 / 2) (fun _ _ => 0) (uniform 2) O); witness. Qed.

Lemma hedge_local_norm_domain : satisfiable hedge_local_norm_statement.
Proof. intros H. apply (H 2%nat 3%nat (1 / 2) (fun _ _ => 0) (uniform 2) O); witness. Qed.

Lemma hedge_signed_domain : satisfiable hedge_signed_statement.
Proof. intros H. apply (H 2%nat 3%nat (1 / 2) (fun _ _ => 0) (uniform 2) O); witness. Qed.

Lemma hedge_variance_domain : satisfiable hedge_variance_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat (1 / 2) advice zeros (uniform 2) O); witness. Qed.

Lemma anytime_hedge_domain : satisfiable anytime_hedge_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat advice zeros); witness. Qed.

Lemma anytime_hedge_rates_domain : satisfiable anytime_hedge_rates_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat advice zeros); witness. Qed.

Lemma adahedge_domain : satisfiable adahedge_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat advice zeros); witness. Qed.

Lemma adahedge_gap_domain : satisfiable adahedge_gap_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat advice zeros); witness. Qed.

Lemma adahedge_variance_domain : satisfiable adahedge_variance_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat advice zeros); witness. Qed.

Lemma adahedge_sqrt_domain : satisfiable adahedge_sqrt_statement.
Proof. intros H. apply (H ZeroOne 2%nat 3%nat advice zeros); witness. Qed.

Lemma static_expert_domain : satisfiable static_expert_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat (1 / 2) advice zeros steady 0); witness. Qed.

Lemma static_expert_convex_domain : satisfiable static_expert_convex_statement.
Proof. intros H. apply (H Square 2%nat 3%nat (1 / 2) (1 / 2) advice zeros); witness. Qed.

Lemma static_expert_sleeping_domain : satisfiable static_expert_sleeping_statement.
Proof. intros H. apply (H Draw Absolute 2%nat 3%nat (1 / 2) advice zeros napping O 0);
  witness. Qed.

Lemma fixed_share_domain : satisfiable fixed_share_statement.
Proof. intros H. apply (H Draw ZeroOne Mix 2%nat 3%nat 1%nat 2%nat (1 / 2) (1 / 2) advice zeros
  shifting 0); witness. Qed.

Lemma fixed_share_exact_domain : satisfiable fixed_share_exact_statement.
Proof. intros H. apply (H Draw ZeroOne Mix 2%nat 3%nat 1%nat 2%nat (1 / 2) (1 / 2) advice zeros
  shifting 0); witness. Qed.

Lemma fixed_share_tuned_domain : satisfiable fixed_share_tuned_statement.
Proof. intros H. apply (H Draw ZeroOne Mix 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) advice zeros shifting 0); witness. Qed.

Lemma fixed_share_bits_domain : satisfiable fixed_share_bits_statement.
Proof. intros H. apply (H Draw ZeroOne Mix 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) advice zeros shifting 0); witness. Qed.

Lemma fixed_share_twice_bits_domain : satisfiable fixed_share_twice_bits_statement.
Proof. intros H. apply (H Draw ZeroOne Mix 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) advice zeros shifting 0); witness. Qed.

Lemma fixed_share_interval_domain : satisfiable fixed_share_interval_statement.
Proof. intros H. apply (H Draw ZeroOne Mix 2%nat 3%nat 2%nat 3%nat (1 / 2) (1 / 2) advice zeros O
  0); witness. Qed.

Lemma fixed_share_others_domain : satisfiable fixed_share_others_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2) (1 / 2) advice zeros
  shifting 0); witness. Qed.

Lemma fixed_share_others_tuned_domain : satisfiable fixed_share_others_tuned_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) advice zeros shifting 0); witness. Qed.

Lemma fixed_share_others_bits_domain : satisfiable fixed_share_others_bits_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) advice zeros shifting 0); witness. Qed.

Lemma fixed_share_others_twice_bits_domain : satisfiable fixed_share_others_twice_bits_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) advice zeros shifting 0); witness. Qed.

Lemma anytime_fixed_share_domain : satisfiable anytime_fixed_share_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2) advice zeros shifting 0);
  witness. Qed.

Lemma anytime_fixed_share_factorial_domain : satisfiable anytime_fixed_share_factorial_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2) advice zeros shifting 0);
  witness. Qed.

Lemma anytime_fixed_share_interval_domain : satisfiable anytime_fixed_share_interval_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 2%nat 3%nat (1 / 2) advice zeros O 0);
  witness. Qed.

Lemma subset_fixed_share_domain : satisfiable subset_fixed_share_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2) (1 / 2) advice zeros
  shifting 0); witness. Qed.

Lemma subset_fixed_share_tuned_domain : satisfiable subset_fixed_share_tuned_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) advice zeros shifting 0); witness. Qed.

Lemma subset_fixed_share_bits_domain : satisfiable subset_fixed_share_bits_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) advice zeros shifting 0); witness. Qed.

Lemma subset_fixed_share_twice_bits_domain : satisfiable subset_fixed_share_twice_bits_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) advice zeros shifting 0); witness. Qed.

Lemma variable_share_domain : satisfiable variable_share_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2) (1 / 2) advice zeros
  shifting 0); witness. Qed.

Lemma variable_share_tuned_domain : satisfiable variable_share_tuned_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / (2 * INR 1 + (1 / 2))) (1 / 2) advice zeros shifting 0); witness. Qed.

Lemma mixing_past_domain : satisfiable mixing_past_statement.
Proof. intros H. apply (H Draw ZeroOne Mix even_shares 2%nat 3%nat 1%nat 2%nat (1 / 2) advice
  zeros shifting 0); witness. Qed.

Lemma uniform_past_domain : satisfiable uniform_past_statement.
Proof. intros H. apply (H Draw ZeroOne Mix 2%nat 3%nat 1%nat 2%nat (1 / 2) (1 / 2) advice zeros
  shifting 0); witness. Qed.

Lemma uniform_past_tuned_domain : satisfiable uniform_past_tuned_statement.
Proof. intros H. apply (H Draw ZeroOne Mix 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) advice zeros shifting 0); witness. Qed.

Lemma uniform_past_bits_domain : satisfiable uniform_past_bits_statement.
Proof. intros H. apply (H Draw ZeroOne Mix 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) advice zeros shifting 0); witness. Qed.

Lemma decaying_past_domain : satisfiable decaying_past_statement.
Proof. intros H. apply (H Draw ZeroOne Mix 2%nat 3%nat 1%nat 2%nat (1 / 2) (1 / 2) (1 / 2) advice
  zeros shifting 0); witness. Qed.

Lemma decaying_past_tuned_domain : satisfiable decaying_past_tuned_statement.
Proof. intros H. apply (H Draw ZeroOne Mix 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) 1 advice zeros shifting 0); witness. Qed.

Lemma decaying_past_bits_domain : satisfiable decaying_past_bits_statement.
Proof. intros H. apply (H Draw ZeroOne Mix 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) 1 advice zeros shifting 0); witness. Qed.

Lemma share_theta_domain : satisfiable share_theta_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2) (1 / 2) (1 / 2) advice
  zeros shifting 0); witness. Qed.

Lemma share_theta_tuned_domain : satisfiable share_theta_tuned_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) ((INR 1 - INR 2 + 1) / Rmax ((INR 2 - 1) * (INR 3 - 2)) 1) advice
  zeros shifting 0); witness. Qed.

Lemma share_theta_bits_domain : satisfiable share_theta_bits_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) ((INR 1 - INR 2 + 1) / Rmax ((INR 2 - 1) * (INR 3 - 2)) 1) advice
  zeros shifting 0); witness. Qed.

Lemma share_theta_twice_bits_domain : satisfiable share_theta_twice_bits_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) ((INR 1 - INR 2 + 1) / Rmax ((INR 2 - 1) * (INR 3 - 2)) 1) advice
  zeros shifting 0); witness. Qed.

Lemma share_theta_sleeping_domain : satisfiable share_theta_sleeping_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) (INR 1 / ((INR 2 - 1) * (INR 3 - 1))) advice zeros shifting 0);
  witness. Qed.

Lemma pods_theta_domain : satisfiable pods_theta_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2) (1 / 2) (1 / 2) advice
  zeros shifting 0); witness. Qed.

Lemma pods_theta_tuned_domain : satisfiable pods_theta_tuned_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) ((INR 1 - INR 2 + 1) / Rmax ((INR 2 - 1) * (INR 3 - 2)) 1) advice
  zeros shifting 0); witness. Qed.

Lemma pods_theta_bits_domain : satisfiable pods_theta_bits_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) ((INR 1 - INR 2 + 1) / Rmax ((INR 2 - 1) * (INR 3 - 2)) 1) advice
  zeros shifting 0); witness. Qed.

Lemma pods_theta_twice_bits_domain : satisfiable pods_theta_twice_bits_statement.
Proof. intros H. apply (H Draw ZeroOne 2%nat 3%nat 1%nat 2%nat (1 / 2)
  (INR 1 / Rmax (INR 3 - 1) 1) ((INR 1 - INR 2 + 1) / Rmax ((INR 2 - 1) * (INR 3 - 2)) 1) advice
  zeros shifting 0); witness. Qed.

Lemma eg_domain : satisfiable eg_statement.
Proof. intros H. apply (H (Scored Absolute) 2%nat 3%nat (1 / 2) (1 / 2) (fun _ _ => 1 / 2)
  (fun _ => 1 / 2) (uniform 2) (uniform 2)); witness. Qed.

Lemma eg_square_domain : satisfiable eg_square_statement.
Proof. intros H. apply (H (Scored Square) 2%nat 3%nat (1 / 2) (fun _ _ => 1 / 2) (fun _ => 1 / 2)
  (uniform 2) (uniform 2)); witness. Qed.

Lemma eg_portfolio_domain : satisfiable eg_portfolio_statement.
Proof. intros H. apply (H (Portfolio) 2%nat 3%nat (1 / 2) (fun _ _ => 1 / 2) (fun _ => 1 / 2)
  (uniform 2) (uniform 2)); witness. Qed.

Lemma ogd_domain : satisfiable ogd_statement.
Proof. intros H. apply (H (Scored Absolute) 2%nat 3%nat (1 / 2) (1 / 2) (fun _ _ => 1 / 2)
  (fun _ => 1 / 2) (uniform 2)); witness. Qed.

Lemma fixed_share_eg_domain : satisfiable fixed_share_eg_statement.
Proof. intros H. apply (H (Scored Absolute) 2%nat 3%nat (1 / 2) (1 / 2) (1 / 2) (fun _ _ => 1 / 2)
  (fun _ => 1 / 2) (fun _ => uniform 2)); witness. Qed.

Lemma uniform_past_eg_domain : satisfiable uniform_past_eg_statement.
Proof. intros H. apply (H (Scored Absolute) 2%nat 3%nat 1%nat 2%nat (1 / 2) (1 / 2) (1 / 2)
  (fun _ _ => 1 / 2) (fun _ => 1 / 2) 2%nat shifting (fun _ => uniform 2)); witness. Qed.
