(** * The models lose what the Python learners lose

    Written by [python -m boundlab.proving.coq]. Do not edit. *)

Require Import List.
From Boundlab Require Export Replay.Evaluation Gradients.Model.
Import ListNotations.

Definition own_shares :=
  table [[1]; [0.25; 0.75]; [0.125; 0.25; 0.625]; [0.25; 0.25; 0.25; 0.25]].

Definition own_path := fun t => nth t [0; 1; 0]%nat O.

Definition own_prior := row [0.125; 0.25; 0.625].

Definition own_mixture := row [0.5; 0.375; 0.125].

Definition own_pool := table [[0.5; 0.375; 0.125]; [0.125; 0.125; 0.75]].

Definition votes_x := table [[1; 1; 0; 0]; [1; 0; 1; 0]; [1; 0; 0; 1]; [0; 1; 1; 0]].

Definition votes_y := row [0; 1; 1; 0].

Definition forecasts_x := table [[0; 0.5; 1]; [0.25; 0.75; 1]; [1; 0.25; 0.5]].

Definition forecasts_y := row [0.25; 1; 0].

Definition pair_x := table [[0; 1]; [0.25; 1]; [1; 0.25]].

Definition pair_y := row [0; 0; 1].

Definition events_x := table [[0; 0.5; 0.75]; [0.25; 1; 0.5]; [1; 0.25; 0.5]].

Definition events_y := row [1; 0; 1].

Definition ruin_x := table [[0; 0; 0]; [0.25; 0.75; 1]; [1; 0.25; 0.5]].

Definition ruin_y := row [1; 0; 1].

Definition signed_x := table [[-1; 0.5; 2.25]; [0.75; -1.5; 0.25]; [0; 1.25; -0.25]].

Definition signed_y := row [0; 0; 0].

Definition inside_x := table [[0.25; 0.5; 0.75]; [0.75; 0.25; 0.5]; [0.25; 0.75; 0.75]].

Definition inside_y := row [1; 0; 1].

Definition relatives_x := table [[0.5; 1; 1.75]; [2; 0.75; 1]; [1.25; 1.5; 0.5]].

Definition relatives_y := row [0; 0; 0].

Definition corner_x := table [[0; 1]; [0.25; 1]; [1; 0.25]].

Definition corner_y := row [0.5; 0; 1].

Definition absences_x := table [[0; 0.5; 0]; [0.25; 0; 1]; [1; 0.25; 0.5]].

Definition absences_y := row [0.25; 1; 0].

Definition absences_awake :=
  fun t i => nth i (nth t [[true; true; false]; [true; false; true]; [true; true; true]] []) false.

Example follow_the_leader_zero_one_draw :
  let L := ZeroOne in let n := 4%nat in let x := votes_x in let y := votes_y in
  let l := losses L x y in
  matches (fun T => draw_loss n T (follow_the_leader n l) l) [1; 1; 2; 2] /\
  matches (fun T => least n l T) [0; 0; 1; 1] /\
  matches (fun T => changes_of_leader n l T) [1; 1; 2; 2].
Proof. replay. Qed.

Example majority_vote_zero_one_vote :
  let L := ZeroOne in let n := 4%nat in let x := votes_x in let y := votes_y in
  let l := losses L x y in let p := fun t => normalised n (majority_vote t) in
  let h := fun t => value (loss_of L (y t) (vote n (p t) (x t))) in
  matches (fun T => vote_loss L n T (majority_vote) x y) [1; 1; 1; 2] /\
  matches (fun T => sum T (fun t => INR (S t) * h t)) [1; 1; 1; 5] /\
  matches (fun T => mean_record n l T) [0.5; 1; 1.5; 2].
Proof. replay. Qed.

Example halving_zero_one_vote :
  let L := ZeroOne in let n := 4%nat in let x := votes_x in let y := votes_y in
  let l := losses L x y in
  matches (fun T => vote_loss L n T (halving n l) x y) [1; 1; 2; 3].
Proof. replay. Qed.

Example weighted_majority_zero_one_vote :
  let L := ZeroOne in let n := 4%nat in let x := votes_x in let y := votes_y in
  let beta := (3 / 8) in let l := losses L x y in
  matches (fun T => vote_loss L n T (weighted_majority beta l) x y) [1; 1; 2; 2].
Proof. replay. Qed.

Example randomized_weighted_majority_absolute_draw :
  let L := Absolute in let n := 3%nat in let x := forecasts_x in let y := forecasts_y in
  let beta := (3 / 8) in let l := losses L x y in
  matches (fun T => draw_loss n T (weighted_majority beta l) l)
  [0.416666667; 0.799460478; 1.322921112] /\
  matches (fun T => drop_in_weight n beta l T) [0.383560814; 0.71567929; 1.189318826].
Proof. replay. Qed.

Example hedge_hellinger_draw :
  let L := Hellinger in let n := 3%nat in let x := forecasts_x in let y := forecasts_y in
  let eta := (3 / 4) in let rate := fun _ : nat => eta in let l := losses L x y in
  let p := fun t => normalised n (hedge rate l t) in
  matches (fun T => draw_loss n T (hedge rate l) l) [0.222682923; 0.449764348; 0.879354011] /\
  matches (fun T => rate (T - 1)%nat) [0.75; 0.75; 0.75] /\
  matches (fun T => rises_of rate T) [0; 0; 0] /\
  matches (fun T => sum T rate) [0.75; 1.5; 2.25] /\
  matches (fun T => sum T (fun t => dot n (p t) (fun i => (l t i - dot n (p t) (fun i => l t i)) ^
  2))) [0.04011573; 0.083465285; 0.216828625].
Proof. replay. Qed.

Example hedge_linear_draw_expert :
  let n := 3%nat in let l := signed_x in let eta := (3 / 4) in let i := 1%nat in
  let prior := own_prior in let rate := fun _ : nat => eta in
  let p := fun t => normalised n (from_prior prior (hedge rate l) t) in
  let h := fun t => dot n (p t) (l t) in
  matches (fun T => draw_loss n T (from_prior prior (hedge rate l)) l)
  [1.40625; 1.35125354; 2.173035742] /\
  matches (fun T => record l T i) [0.5; -1; 0.25] /\
  matches (fun T => prior i) [0.25; 0.25; 0.25] /\
  matches (fun T => sum T (fun t => (highest n (fun i => l t i) - lowest n (fun i => l t i)) ^ 2))
  [10.5625; 15.625; 17.875] /\
  matches (fun T => sum T (fun t => dot n (p t) (fun i => l t i ^ 2)))
  [3.3515625; 4.33456604; 5.408118961] /\
  matches (fun T => sum T (fun t => INR (S t) * (h t - l t i) - h t * previous t (fun t => l t i)))
  [0.90625; 3.823755309; 3.771775219] /\
  matches (fun T => sum T (fun t => sum n (fun i => prior i * previous t (fun t => h t - l t i))))
  [0; 0; 0.07000354] /\
  matches (fun T => highest n (fun i => sum T (fun t => l t i))) [2.25; 2.5; 2.25].
Proof. replay. Qed.

Example hedge_linear_draw_mixture :
  let n := 3%nat in let l := signed_x in let eta := (3 / 4) in let u := own_mixture in
  let prior := own_prior in let rate := fun _ : nat => eta in
  matches (fun T => draw_loss n T (from_prior prior (hedge rate l)) l)
  [1.40625; 1.35125354; 2.173035742] /\
  matches (fun T => dot n u (record l T)) [-0.03125; -0.1875; 0.25] /\
  matches (fun T => divergence n u prior) [0.644016857; 0.644016857; 0.644016857] /\
  matches (fun T => sum T (fun t => dot n u (l t) ^ 2)) [0.000976562; 0.025390625; 0.216796875].
Proof. replay. Qed.

Example anytime_hedge_square_draw :
  let L := Square in let n := 3%nat in let x := forecasts_x in let y := forecasts_y in
  let l := losses L x y in let rate := anytime_rate n in
  matches (fun T => draw_loss n T (hedge rate l) l) [0.229166667; 0.481532379; 0.835516743] /\
  matches (fun T => rate (T - 1)%nat) [2.096294148; 1.482303807; 1.210295991] /\
  matches (fun T => sum T rate) [2.096294148; 3.578597955; 4.788893946].
Proof. replay. Qed.

Example adahedge_absolute_draw :
  let L := Absolute in let n := 3%nat in let x := forecasts_x in let y := forecasts_y in
  let l := losses L x y in
  matches (fun T => draw_loss n T (adahedge n l) l) [0.416666667; 0.907575758; 1.312333292] /\
  matches (fun T => total_gap n l T) [0.166666667; 0.330979247; 0.395647423] /\
  matches (fun T => total_variance n l T) [0.055555556; 0.121382002; 0.179979504].
Proof. replay. Qed.

Example static_expert_square_vovk :
  let L := Square in let n := 3%nat in let x := forecasts_x in let y := forecasts_y in
  let eta := (3 / 4) in let r := Vovk in let u := Mix in
  matches (fun T => value (learner_loss (StaticExpert) r L n T eta x y))
  [0.0625; 0.211084399; 0.484037175].
Proof. replay. Qed.

Example static_expert_hellinger_vovk :
  let L := Hellinger in let n := 2%nat in let x := pair_x in let y := pair_y in
  let eta := (3 / 4) in let r := Vovk in let u := Mix in
  matches (fun T => value (learner_loss (StaticExpert) r L n T eta x y))
  [0.292893219; 0.603568069; 0.658130103].
Proof. replay. Qed.

Example static_expert_absolute_vovk :
  let L := Absolute in let n := 2%nat in let x := pair_x in let y := pair_y in let eta := (3 / 4) in
  let r := Vovk in let u := Mix in
  matches (fun T => value (learner_loss (StaticExpert) r L n T eta x y))
  [0.5; 0.992197223; 1.079331243].
Proof. replay. Qed.

Example static_expert_log_vovk :
  let L := Log in let n := 3%nat in let x := events_x in let y := events_y in let eta := (3 / 4) in
  let r := Vovk in let u := Mix in
  matches (fun T => value (learner_loss (StaticExpert) r L n T eta x y))
  [0.875468737; 2.121228927; 2.814376108].
Proof. replay. Qed.

Example static_expert_pinball_average :
  let tau := (7 / 8) in let L := Pinball tau in let n := 3%nat in let x := forecasts_x in
  let y := forecasts_y in let eta := (3 / 4) in let l := losses L x y in
  let rate := fun _ : nat => eta in let p := fun t => normalised n (hedge rate l t) in
  let h := fun t => value (loss_of L (y t) (dot n (p t) (x t))) in
  matches (fun T => average_loss L n T (hedge rate l) x y) [0.03125; 0.310705831; 0.37606444] /\
  matches (fun T => least n l T) [0.03125; 0.09375; 0.15625] /\
  matches (fun T => sum T (fun t => INR (S t) * h t)) [0.03125; 0.590161662; 0.786237488].
Proof. replay. Qed.

Example static_expert_square_vovk_expert :
  let L := Square in let n := 3%nat in let x := absences_x in let y := absences_y in
  let eta := (3 / 4) in let i := 1%nat in let r := Vovk in let u := Mix in
  let awake := absences_awake in
  matches (fun T => value (total_while (fun t => awake t i) T (sleeping_losses r L n eta awake x
  y))) [0.000533671; 0.000533671; 0.27703565] /\
  matches (fun T => value (total_while (fun t => awake t i) T (fun t => expert_losses L x y t i)))
  [0.0625; 0.0625; 0.125].
Proof. replay. Qed.

Example static_expert_square_average_expert :
  let L := Square in let n := 3%nat in let x := absences_x in let y := absences_y in
  let eta := (3 / 4) in let i := 1%nat in let r := Average in let u := Mix in
  let awake := absences_awake in
  matches (fun T => value (total_while (fun t => awake t i) T (sleeping_losses r L n eta awake x
  y))) [0; 0; 0.290568169].
Proof. replay. Qed.

Example static_expert_absolute_draw_expert :
  let L := Absolute in let n := 3%nat in let x := absences_x in let y := absences_y in
  let eta := (3 / 4) in let i := 1%nat in let r := Draw in let u := Mix in
  let awake := absences_awake in
  matches (fun T => value (total_while (fun t => awake t i) T (sleeping_losses r L n eta awake x
  y))) [0.25; 0.25; 0.791375111].
Proof. replay. Qed.

Example fixed_share_log_average :
  let L := Log in let n := 3%nat in let x := events_x in let y := events_y in let eta := (3 / 4) in
  let alpha := (1 / 4) in let r := Average in let u := Mix in
  matches (fun T => value (learner_loss (FixedShare u alpha) r L n T eta x y))
  [0.875468737; 2.01503352; 2.545561881].
Proof. replay. Qed.

Example fixed_share_square_draw_interval :
  let L := Square in let n := 3%nat in let x := forecasts_x in let y := forecasts_y in
  let eta := (3 / 4) in let alpha := (1 / 4) in let i := 1%nat in let r := Draw in let u := Mix in
  matches (fun T => let t1 := 2%nat in let t2 := T in value (total_between t1 t2 (learner_losses
  (FixedShare u alpha) r L n eta x y))) [0; 0.226515615; 0.622457714] /\
  matches (fun T => let t1 := 2%nat in let t2 := T in value (total_between t1 t2 (fun t =>
  expert_losses L x y t i))) [0; 0.0625; 0.125].
Proof. replay. Qed.

Example fixed_share_square_average :
  let L := Square in let n := 2%nat in let x := pair_x in let y := pair_y in let eta := (3 / 4) in
  let alpha := (1 / 4) in let r := Average in let u := Projection in
  matches (fun T => value (learner_loss (FixedShare u alpha) r L n T eta x y))
  [0.25; 0.490704036; 0.510908048].
Proof. replay. Qed.

Example fixed_share_others_entropic_average :
  let L := Entropic in let n := 3%nat in let x := forecasts_x in let y := forecasts_y in
  let eta := (3 / 4) in let alpha := (1 / 4) in let r := Average in let u := Mix in
  matches (fun T => value (learner_loss (FixedShareOthers alpha) r L n T eta x y))
  [0.130812036; 0.461053723; 1.017963894].
Proof. replay. Qed.

Example anytime_fixed_share_absolute_average :
  let L := Absolute in let n := 3%nat in let x := forecasts_x in let y := forecasts_y in
  let eta := (3 / 4) in let r := Average in let u := Mix in
  matches (fun T => value (learner_loss (AnytimeFixedShare) r L n T eta x y))
  [0.25; 0.602727767; 1.153674454].
Proof. replay. Qed.

Example anytime_fixed_share_log_average_interval :
  let L := Log in let n := 3%nat in let x := ruin_x in let y := ruin_y in let eta := (3 / 4) in
  let i := 1%nat in let r := Average in let u := Mix in
  matches (fun T => let t1 := 2%nat in let t2 := T in value (total_between t1 t2 (learner_losses
  (AnytimeFixedShare) r L n eta x y))) [0; 1.098612289; 1.443006982] /\
  matches (fun T => let t1 := 2%nat in let t2 := T in value (total_between t1 t2 (fun t =>
  expert_losses L x y t i))) [0; 1.386294361; 2.772588722].
Proof. replay. Qed.

Example subset_fixed_share_absolute_draw :
  let L := Absolute in let n := 3%nat in let x := forecasts_x in let y := forecasts_y in
  let eta := (3 / 4) in let alpha := (1 / 4) in let m := 2%nat in let r := Draw in let u := Mix in
  matches (fun T => value (learner_loss (SubsetFixedShare m alpha) r L n T eta x y))
  [0.416666667; 0.781515955; 1.3267795].
Proof. replay. Qed.

Example variable_share_square_draw :
  let L := Square in let n := 3%nat in let x := forecasts_x in let y := forecasts_y in
  let eta := (3 / 4) in let alpha := (1 / 4) in let r := Draw in let u := Mix in
  matches (fun T => value (learner_loss (VariableShare alpha) r L n T eta x y))
  [0.229166667; 0.471611975; 0.831231559].
Proof. replay. Qed.

Example mixing_past_absolute_draw :
  let L := Absolute in let n := 3%nat in let x := forecasts_x in let y := forecasts_y in
  let eta := (3 / 4) in let r := Draw in let u := Mix in let shares := own_shares in
  let e := own_path in
  matches (fun T => value (learner_loss (MixingPast u shares) r L n T eta x y))
  [0.416666667; 0.77909165; 1.335250316] /\
  matches (fun T => scheme_cost shares T e) [0; 1.386294361; 2.772588722].
Proof. replay. Qed.

Example uniform_past_absolute_draw :
  let L := Absolute in let n := 3%nat in let x := forecasts_x in let y := forecasts_y in
  let eta := (3 / 4) in let alpha := (1 / 4) in let r := Draw in let u := Max in
  matches (fun T => value (learner_loss (UniformPast u alpha) r L n T eta x y))
  [0.416666667; 0.788788867; 1.326003808].
Proof. replay. Qed.

Example decaying_past_absolute_draw :
  let L := Absolute in let n := 3%nat in let x := forecasts_x in let y := forecasts_y in
  let eta := (3 / 4) in let alpha := (1 / 4) in let gamma := (3 / 2) in let r := Draw in
  let u := Mix in
  matches (fun T => value (learner_loss (DecayingPast u alpha gamma) r L n T eta x y))
  [0.416666667; 0.77909165; 1.328697284].
Proof. replay. Qed.

Example share_theta_absolute_draw :
  let L := Absolute in let n := 3%nat in let x := forecasts_x in let y := forecasts_y in
  let eta := (3 / 4) in let alpha := (1 / 4) in let theta := (3 / 8) in let r := Draw in
  let u := Mix in
  matches (fun T => value (learner_loss (ShareTheta alpha theta) r L n T eta x y))
  [0.416666667; 0.77909165; 1.327815331].
Proof. replay. Qed.

Example pods_theta_absolute_draw :
  let L := Absolute in let n := 3%nat in let x := forecasts_x in let y := forecasts_y in
  let eta := (3 / 4) in let alpha := (1 / 4) in let theta := (3 / 8) in let r := Draw in
  let u := Mix in
  matches (fun T => value (learner_loss (PodsTheta alpha theta) r L n T eta x y))
  [0.416666667; 0.788788867; 1.326003808].
Proof. replay. Qed.

Example eg_square_average_mixture :
  let C := Scored Square in let n := 3%nat in let x := forecasts_x in let y := forecasts_y in
  let eta := (3 / 4) in let u := own_mixture in let prior := own_prior in
  let p := descent (exponentiated n prior eta) C n x y in
  let g := fun t => gradient C n (p t) (x t) (y t) in
  matches (fun T => mixture_loss C n T p x y) [0.25; 0.303315518; 0.569613251] /\
  matches (fun T => mixture_loss C n T (fun _ => u) x y) [0.00390625; 0.223632812; 0.654296875] /\
  matches (fun T => divergence n u prior) [0.644016857; 0.644016857; 0.644016857] /\
  matches (fun T => sum T (fun t => (highest n (fun i => g t i) - lowest n (fun i => g t i)) ^ 2))
  [1; 1.119959916; 1.719129814].
Proof. replay. Qed.

Example eg_portfolio_average_mixture :
  let C := Portfolio in let n := 3%nat in let x := relatives_x in let y := relatives_y in
  let eta := (3 / 4) in let u := own_mixture in let prior := own_prior in
  let p := descent (exponentiated n prior eta) C n x y in
  let g := fun t => gradient C n (p t) (x t) (y t) in
  matches (fun T => mixture_loss C n T p x y) [-0.340926587; -0.366601673; -0.101087714] /\
  matches (fun T => mixture_loss C n T (fun _ => u) x y) [0.169899037; -0.17102755; -0.394171101] /\
  matches (fun T => divergence n u prior) [0.644016857; 0.644016857; 0.644016857] /\
  matches (fun T => sum T (fun t => (highest n (fun i => g t i) - lowest n (fun i => g t i)) ^ 2))
  [0.790123457; 2.274414033; 3.975093601].
Proof. replay. Qed.

Example eg_hellinger_average_mixture :
  let C := Scored Hellinger in let n := 3%nat in let x := inside_x in let y := inside_y in
  let eta := (3 / 4) in let u := own_mixture in
  let p := descent (exponentiated n (uniform n) eta) C n x y in
  let g := fun t => gradient C n (p t) (x t) (y t) in
  matches (fun T => mixture_loss C n T p x y) [0.292893219; 0.578549407; 0.78855865].
Proof. replay. Qed.

Example ogd_linear_draw_mixture :
  let C := Linear in let n := 3%nat in let x := signed_x in let y := signed_y in
  let eta := (3 / 4) in let u := own_mixture in let p := descent (projected n eta) C n x y in
  let g := fun t => gradient C n (p t) (x t) (y t) in
  matches (fun T => mixture_loss C n T p x y) [0.583333333; 1.333333333; 2.388020833] /\
  matches (fun T => mixture_loss C n T (fun _ => u) x y) [-0.03125; -0.1875; 0.25] /\
  matches (fun T => sum T (fun t => sum n (fun i => (g t i - sum n (fun i => g t i) / INR n) ^ 2)))
  [5.291666667; 8.083333333; 9.375].
Proof. replay. Qed.

Example ogd_absolute_average_path :
  let C := Scored Absolute in let n := 2%nat in let x := corner_x in let y := corner_y in
  let eta := (3 / 4) in let e := own_path in let p := descent (projected n eta) C n x y in
  let g := fun t => gradient C n (p t) (x t) (y t) in
  matches (fun T => mixture_loss C n T p x y) [0; 0.625; 0.7890625] /\
  matches (fun T => mixture_loss C n T (fun t => only (e t)) x y) [0.5; 1.5; 1.5].
Proof. replay. Qed.

Example ogd_pinball_average_path :
  let tau := (7 / 8) in let C := Scored (Pinball tau) in let n := 2%nat in let x := corner_x in
  let y := corner_y in let eta := (3 / 4) in let e := own_path in
  let p := descent (projected n eta) C n x y in let g := fun t => gradient C n (p t) (x t) (y t) in
  matches (fun T => mixture_loss C n T p x y) [0; 0.108886719; 0.629272461].
Proof. replay. Qed.

Example fixed_share_eg_log_average_mixture_path :
  let C := Scored Log in let n := 3%nat in let x := inside_x in let y := inside_y in
  let eta := (3 / 4) in let alpha := (1 / 4) in let us := fun t => own_pool (own_path t) in
  let p := descent (tracking (FixedShare Mix alpha) n eta) C n x y in
  let g := fun t => gradient C n (p t) (x t) (y t) in
  matches (fun T => mixture_loss C n T p x y) [0.693147181; 1.349654939; 1.784036394] /\
  matches (fun T => mixture_loss C n T us x y) [0.900786545; 1.593933726; 2.287080906] /\
  matches (fun T => total_moved n T us) [0; 0.625; 1.25] /\
  matches (fun T => sum T (fun t => (highest n (fun i => g t i) - lowest n (fun i => g t i)) ^ 2))
  [1; 1.929341652; 2.525331616].
Proof. replay. Qed.

Example uniform_past_eg_entropic_average_mixture_pool :
  let C := Scored Entropic in let n := 3%nat in let x := inside_x in let y := inside_y in
  let eta := (3 / 4) in let alpha := (1 / 4) in let e := own_path in let pool := own_pool in
  let p := descent (tracking (UniformPast Mix alpha) n eta) C n x y in
  let g := fun t => gradient C n (p t) (x t) (y t) in
  matches (fun T => mixture_loss C n T p x y) [0.693147181; 1.349654939; 1.773037162] /\
  matches (fun T => mixture_loss C n T (fun t => pool (e t)) x y)
  [0.900786545; 1.593933726; 2.287080906].
Proof. replay. Qed.
